from __future__ import annotations

import inspect
import queue
import threading
import time
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import grpc

from ._command import Args, CommandOptions, RunOptions
from ._core import Core, Explanation
from ._identity import Credentials, as_identity
from ._keys import Keys, StrPath
from ._link import Link, deadline_in
from ._result import Result
from ._runtime import Mailbox
from .v1.mediate_pb2 import ExecuteStreamResponse, Rule

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

T = TypeVar("T")


class Client:
    """Calls one guard as one agent. It is safe to share between threads, and connects when it is first used.

    socket and identity default to GENESISGUARD_SOCKET and GENESISGUARD_IDENTITY. An identity is a directory, or a
    function that is asked before each call. guard_keys are the only keys whose evidence is accepted; without them the
    guard is asked for its own. patience is how many seconds a call that has lost its guard waits for it.
    """

    def __init__(
        self,
        socket: StrPath | None = None,
        identity: StrPath | Callable[[], Credentials] | None = None,
        *,
        guard_keys: Keys | None = None,
        patience: float = 5,
    ) -> None:
        self._link = Link(_Blocking(), socket, as_identity(identity), patience)
        self._core = Core(self._link, guard_keys)

    @overload
    def run(
        self, args: Args, *, text: Literal[False] = ..., encoding: None = ..., **options: Unpack[RunOptions]
    ) -> Result[bytes]: ...
    @overload
    def run(self, args: Args, *, text: Literal[True], **options: Unpack[RunOptions]) -> Result[str]: ...
    @overload
    def run(self, args: Args, *, text: bool = ..., encoding: str, **options: Unpack[RunOptions]) -> Result[str]: ...
    @overload
    def run(self, args: Args, *, text: bool, **options: Unpack[RunOptions]) -> Result[Any]: ...
    def run(
        self, args: Args, *, text: bool = False, encoding: str | None = None, **options: Unpack[RunOptions]
    ) -> Result[Any]:
        """Runs a command to its end, as subprocess.run does. Raises RefusedError, or HeldError for a hold."""
        if isinstance(options.get("stdin"), AsyncIterable):
            raise TypeError("an asynchronous stdin needs AsyncClient")
        return _complete(self._core.run(args, text, encoding, options))

    def explain(self, args: Args, **options: Unpack[CommandOptions]) -> Explanation:
        """Says what run would do now. It runs, spends and holds nothing."""
        return _complete(self._core.explain(args, options))

    def rules(self) -> list[Rule]:
        """Lists the rules that the agent may use."""
        return _complete(self._core.rules())

    def wait_hold(self, hold_id: str, timeout: float | None = None) -> bool:
        """Returns True once a hold is approved, or False after timeout. A denial or expiry is a RefusedError."""
        return _complete(self._core.wait_hold(hold_id, deadline_in(timeout)))

    def result(self, request_id: str) -> Result[bytes]:
        """Returns what became of a request of the past day, and waits for it if it is running."""
        return _complete(self._core.result(request_id))

    def close(self) -> None:
        """Ends the client's calls. The guard ends their commands."""
        self._link.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _complete(work: Coroutine[Any, Any, T]) -> T:
    try:
        work.send(None)
    except StopIteration as end:
        value: T = end.value
        return value
    raise AssertionError("the blocking runtime never suspends")


class _Mailbox:
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[object] = queue.SimpleQueue()

    def put(self, item: object) -> None:
        self._items.put(item)

    async def get(self, timeout: float | None = None) -> Any:
        try:
            return self._items.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError from None


class _Stream:
    def __init__(self, method: Any, requests: Mailbox, timeout: float | None) -> None:
        self._call = method(iter(lambda: _complete(requests.get()), None), timeout=timeout)

    async def receive(self) -> ExecuteStreamResponse | None:
        return next(self._call, None)

    def cancel(self) -> None:
        self._call.cancel()


class _Blocking:
    def channel(self, target: str, options: Sequence[tuple[str, Any]]) -> grpc.Channel:
        return grpc.insecure_channel(target, options)

    def mailbox(self) -> _Mailbox:
        return _Mailbox()

    def stream(self, method: Any, requests: Mailbox, timeout: float | None) -> _Stream:
        return _Stream(method, requests, timeout)

    def spawn(self, work: Coroutine[Any, Any, None]) -> Callable[[], object]:
        threading.Thread(target=_complete, args=(work,), daemon=True).start()
        return lambda: None

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def settle(self, value: T | Awaitable[T]) -> T:
        if inspect.isawaitable(value):
            raise TypeError("an asynchronous callback needs AsyncClient")
        return value

    async def blocking(self, function: Callable[[], T]) -> T:
        return function()
