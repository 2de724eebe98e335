import codecs
import hashlib
import io
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from ._command import Target
from ._records import OutputDigest
from ._runtime import Runtime

Write = Callable[[bytes], object]

_STORED_BYTES = 64 << 10  # the least of a stream that the guard keeps, for a reply that was lost


class Sink:
    """Takes one stream of a command's output, and digests all that arrives."""

    def __init__(self, runtime: Runtime, target: Target, inherited: object) -> None:
        self._runtime = runtime
        self._kept = io.BytesIO() if target == subprocess.PIPE else None
        self.write = self._kept.write if self._kept is not None else _writer(inherited if target is None else target)
        self._hash = hashlib.sha256()
        self._received = 0
        self._broken = False

    async def deliver(self, data: bytes) -> bool:
        """Returns False once, when the reader has gone."""
        self._hash.update(data)
        self._received += len(data)
        if data and not self._broken:
            try:
                await self._runtime.settle(self.write(data))
            except BrokenPipeError:
                self._broken = True
                return False
        return True

    async def finish(self, in_reply: bytes, recorded: OutputDigest, replayed: bool) -> tuple[bool, bool]:
        """Takes what a reply holds beyond what was streamed. Returns whether it is cut short, and whether it agrees.

        A stored result may hold only the beginning of the output, which no digest covers.
        """
        await self.deliver(in_reply[self._received :])
        if replayed and self._received != recorded["bytes"]:
            return True, _STORED_BYTES <= self._received < recorded["bytes"] or not recorded["sha256"]
        never_recorded = not recorded["sha256"] and not self._received
        return self._broken or recorded["truncated"], never_recorded or self._hash.hexdigest() == recorded["sha256"]

    def captured(self, encoding: str | None = None, errors: str | None = None) -> Any:
        if self._kept is None:
            return None
        data = self._kept.getvalue()
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors).read() if encoding else data


def sinks(runtime: Runtime, stdout: Target, stderr: Target) -> tuple[Sink, Sink]:
    first = Sink(runtime, stdout, sys.stdout)
    return first, Sink(runtime, first.write if stderr == subprocess.STDOUT else stderr, sys.stderr)


def _writer(target: Any) -> Write:
    if target is None or target == subprocess.DEVNULL:
        return len
    if isinstance(target, int):
        raise TypeError("stdout and stderr take PIPE, DEVNULL, a file or a function; use os.fdopen for a descriptor")
    if callable(target):
        function: Write = target
        return function
    if isinstance(target, io.TextIOBase) and not hasattr(target, "buffer"):  # as in a notebook
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        return lambda data: target.write(decoder.decode(data))
    binary = getattr(target, "buffer", target)

    def write(data: bytes) -> None:
        target.flush()  # what the caller printed comes first
        binary.write(data)
        binary.flush()

    return write
