import io
import threading
from collections.abc import AsyncIterable, AsyncIterator
from functools import partial
from typing import Any

from ._command import Source
from ._identity import MAX_CALL_BYTES
from ._link import DeadlineError, remaining
from ._runtime import Mailbox, Runtime
from .v1.mediate_pb2 import ExecuteStreamRequest

_CHUNK = 64 << 10
_AHEAD = 8  # more would make a signal wait behind input that the command has not read


class Feeder:
    """Sends input as the command takes it. Small pieces that have to wait go as one message."""

    def __init__(self, runtime: Runtime, requests: Mailbox) -> None:
        self._runtime, self._requests, self._room = runtime, requests, runtime.mailbox()
        self._lock = threading.Lock()
        self._waiting = bytearray()
        self._credits = _AHEAD
        self._stopped = False

    async def feed(self, source: Source) -> None:
        async for chunk in chunks(self._runtime, source):
            self._update(more=chunk)
            await self._drain(_CHUNK)
            if self._stopped:
                return
        await self._drain(0)
        self._requests.put(ExecuteStreamRequest(stdin_end=True))

    def taken(self) -> None:
        if self._update(credits=1):
            self._room.put(None)

    def stop(self) -> None:
        self._stopped = True
        self._room.put(None)

    async def _drain(self, limit: int) -> None:
        while len(self._waiting) > limit and not self._stopped:
            await self._room.get()

    def _update(self, more: bytes = b"", credits: int = 0) -> bool:
        with self._lock:
            self._waiting += more
            self._credits += credits
            if not (self._waiting and self._credits):
                return False
            self._requests.put(ExecuteStreamRequest(stdin=bytes(self._waiting)))
            self._waiting.clear()
            self._credits -= 1
            return True


async def chunks(runtime: Runtime, source: Source) -> AsyncIterator[bytes]:
    """Yields the input in pieces that are never empty, and fit a message."""
    async for data in source if isinstance(source, AsyncIterable) else _read(runtime, source):
        for start in range(0, len(data), _CHUNK):
            yield bytes(data[start : start + _CHUNK])


async def _read(runtime: Runtime, source: Any) -> AsyncIterator[bytes]:
    if not hasattr(source, "read"):
        read, end = partial(next, iter(source), None), (None,)
    else:
        file = getattr(source, "buffer", source)
        # Python aborts at exit if a thread is blocked in a buffered read of its standard input.
        if isinstance(file, io.BufferedReader) and not file.seekable():
            file = file.raw
        read, end = partial(file.read, _CHUNK), (b"", "")  # type: ignore[assignment]
    while (data := await runtime.blocking(read)) not in end:
        yield data.encode() if isinstance(data, str) else data


async def read_all(runtime: Runtime, source: Source, deadline: float | None) -> bytes:
    """Stops once the input is too large for a call. The deadline holds even if the input never ends."""
    outcome = runtime.mailbox()

    async def collect() -> None:
        data = bytearray()
        try:
            async for chunk in chunks(runtime, source):
                data += chunk
                if len(data) > MAX_CALL_BYTES:
                    break
        except Exception as error:
            outcome.put(error)
        else:
            outcome.put(bytes(data))

    cancel = runtime.spawn(collect())
    try:
        found: bytes | Exception = await outcome.get(remaining(deadline))
    except TimeoutError:
        raise DeadlineError from None
    finally:
        cancel()
    if isinstance(found, Exception):
        raise found
    return found
