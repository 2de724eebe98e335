from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import grpc

from ._command import Args, CommandOptions, RunOptions
from ._core import Core, Explanation
from ._identity import Identity, as_identity
from ._keys import Keys, StrPath
from ._link import Link, deadline_in
from ._result import Result
from ._runtime import Mailbox
from .v1.mediate_pb2 import ExecuteStreamResponse, Rule

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

T = TypeVar("T")


class AsyncClient:
    """Client for asyncio. Make it in the loop that uses it. Any callback may be a coroutine function."""

    def __init__(
        self,
        socket: StrPath | None = None,
        identity: StrPath | Identity | None = None,
        *,
        guard_keys: Keys | None = None,
        patience: float = 5,
    ) -> None:
        asyncio.get_running_loop()  # gRPC would bind to another, and fail much later
        self._link = Link(_Asyncio(), socket, as_identity(identity), patience)
        self._core = Core(self._link, guard_keys)

    @overload
    async def run(
        self, args: Args, *, text: Literal[False] = ..., encoding: None = ..., **options: Unpack[RunOptions]
    ) -> Result[bytes]: ...
    @overload
    async def run(self, args: Args, *, text: Literal[True], **options: Unpack[RunOptions]) -> Result[str]: ...
    @overload
    async def run(
        self, args: Args, *, text: bool = ..., encoding: str, **options: Unpack[RunOptions]
    ) -> Result[str]: ...
    @overload
    async def run(self, args: Args, *, text: bool, **options: Unpack[RunOptions]) -> Result[Any]: ...
    async def run(
        self, args: Args, *, text: bool = False, encoding: str | None = None, **options: Unpack[RunOptions]
    ) -> Result[Any]:
        """As Client.run. Cancelling the task ends the command."""
        return await self._core.run(args, text, encoding, options)

    async def explain(self, args: Args, **options: Unpack[CommandOptions]) -> Explanation:
        """As Client.explain."""
        return await self._core.explain(args, options)

    async def rules(self) -> list[Rule]:
        """As Client.rules."""
        return await self._core.rules()

    async def wait_hold(self, hold_id: str, timeout: float | None = None) -> bool:
        """As Client.wait_hold."""
        return await self._core.wait_hold(hold_id, deadline_in(timeout))

    async def result(self, request_id: str) -> Result[bytes]:
        """As Client.result."""
        return await self._core.result(request_id)

    async def close(self) -> None:
        """As Client.close."""
        await self._link.runtime.settle(self._link.channel.close())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _Mailbox:
    def __init__(self) -> None:
        self._items: asyncio.Queue[object] = asyncio.Queue()

    def put(self, item: object) -> None:
        self._items.put_nowait(item)

    async def get(self, timeout: float | None = None) -> Any:
        try:
            return await asyncio.wait_for(self._items.get(), timeout)
        except asyncio.TimeoutError:  # another class than TimeoutError in Python 3.10
            raise TimeoutError from None


class _Stream:
    def __init__(self, method: Any, requests: Mailbox, timeout: float | None) -> None:
        async def outgoing() -> AsyncIterator[object]:
            while request := await requests.get():
                yield request

        self._call = method(outgoing(), timeout=timeout)

    async def receive(self) -> ExecuteStreamResponse | None:
        return await self._call.read() or None

    def cancel(self) -> None:
        self._call.cancel()


class _Asyncio:
    def channel(self, target: str, options: Sequence[tuple[str, Any]]) -> grpc.aio.Channel:
        return grpc.aio.insecure_channel(target, options)

    def mailbox(self) -> _Mailbox:
        return _Mailbox()

    def stream(self, method: Any, requests: Mailbox, timeout: float | None) -> _Stream:
        return _Stream(method, requests, timeout)

    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        return asyncio.create_task(work).cancel

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def settle(self, value: T | Awaitable[T]) -> T:
        return await value if inspect.isawaitable(value) else value

    async def blocking(self, function: Callable[[], T]) -> T:
        """Not asyncio.to_thread: a read that never returns would keep the loop from closing."""
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(function())
            except Exception as error:
                outcome.set_exception(error)

        outcome.set_running_or_notify_cancel()
        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(outcome)
