"""All that differs between the blocking client and the asyncio one.

The logic is written once, as coroutines over a Runtime. The blocking Runtime never suspends them.
"""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar

import grpc

from .v1.mediate_pb2 import ExecuteStreamResponse

T = TypeVar("T")


class Mailbox(Protocol):
    """An unbounded queue."""

    def put(self, item: object) -> None: ...

    async def get(self, timeout: float | None = None) -> Any:
        """Raises TimeoutError."""


class Stream(Protocol):
    async def receive(self) -> ExecuteStreamResponse | None:
        """None is the end."""

    def cancel(self) -> None: ...


class Runtime(Protocol):
    def channel(self, target: str, options: Sequence[tuple[str, Any]]) -> grpc.Channel | grpc.aio.Channel: ...

    def mailbox(self) -> Mailbox: ...

    def stream(self, method: Any, requests: Mailbox, timeout: float | None) -> Stream:
        """Sends the requests until one is None."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        """Works in the background. The function returned cancels that, where it can be."""

    async def sleep(self, seconds: float) -> None: ...

    async def settle(self, value: T | Awaitable[T]) -> T:
        """Takes what a stub or the caller's callback returned."""

    async def blocking(self, function: Callable[[], T]) -> T: ...
