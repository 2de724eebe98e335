import io
from collections.abc import AsyncIterable, AsyncIterator
from functools import partial
from typing import Any

from ._command import Source
from ._identity import MAX_CALL_BYTES
from ._link import DeadlineError, remaining
from ._runtime import Runtime

_CHUNK = 64 << 10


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
