import signal
from collections.abc import Callable

from ._command import Source
from ._errors import GuardError
from ._input import Feeder
from ._link import Link, remaining
from ._output import Sink
from ._runtime import Mailbox
from .v1 import mediate_pb2 as pb

_SIGNALS = ("HUP", "INT", "QUIT", "KILL", "USR1", "USR2", "PIPE", "TERM")


class Process:
    """A running command, as on_start is given it."""

    def __init__(self, pid: int, requests: Mailbox) -> None:
        self.pid, self._requests = pid, requests

    def send_signal(self, number: int) -> None:
        """Signals the command's process group. Once the command has ended, this does nothing."""
        name = signal.Signals(number).name.removeprefix("SIG")
        if name not in _SIGNALS:
            raise ValueError(f"the guard does not pass on SIG{name}; send one of {', '.join(_SIGNALS)}")
        self._requests.put(pb.ExecuteStreamRequest(signal=name))


class Exchange:
    """One attempt at a command. A command starts in at most one of them."""

    def __init__(self, link: Link, source: Source | None, output: tuple[Sink, Sink], deadline: float | None) -> None:
        self._runtime, self._source = link.runtime, source
        self._stdout, self._stderr = output
        self._requests = link.runtime.mailbox()
        self._feeder = Feeder(link.runtime, self._requests)
        self._stream = link.runtime.stream(link.mediate.ExecuteStream, self._requests, remaining(deadline))
        self._input_error: Exception | None = None
        self._stop_input: Callable[[], object] = lambda: None

    async def run(self, call: pb.SignedCall, on_start: Callable[[Process], object] | None) -> pb.Result:
        self._requests.put(pb.ExecuteStreamRequest(call=call))
        try:
            while message := await self._stream.receive():
                if message.HasField("result"):
                    return message.result
                await self._handle(message, on_start)
            raise GuardError("the guard ended the stream without a result")
        except BaseException:
            if self._input_error is not None:
                raise self._input_error from None
            raise
        finally:
            self._stream.cancel()  # before the requests end, or the command would see the end of its input
            self._requests.put(None)
            self._feeder.stop()
            self._stop_input()

    async def _handle(self, message: pb.ExecuteStreamResponse, on_start: Callable[[Process], object] | None) -> None:
        match message.WhichOneof("event"):
            case "started":
                if message.started.takes_stdin and self._source is not None:
                    self._stop_input = self._runtime.spawn(self._forward(self._source))
                if on_start:
                    await self._runtime.settle(on_start(Process(message.started.pid, self._requests)))
            case "stdin_taken":
                self._feeder.taken()
            case "stdout" if not await self._stdout.deliver(message.stdout):
                self._requests.put(pb.ExecuteStreamRequest(stdout_closed=True))
            case "stderr" if not await self._stderr.deliver(message.stderr):
                self._requests.put(pb.ExecuteStreamRequest(stderr_closed=True))

    async def _forward(self, source: Source) -> None:
        try:
            await self._feeder.feed(source)
        except Exception as error:  # the command must not take this for the end of its input
            self._input_error = error
            self._stream.cancel()
