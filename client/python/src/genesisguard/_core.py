import math
import subprocess
import time
import uuid
from dataclasses import dataclass
from typing import Any, Literal

from ._command import Args, CommandOptions, RunOptions, check_names, command_of, source_of, targets_of
from ._errors import HeldError, RefusedError, TruncatedError
from ._input import read_all
from ._keys import Keys
from ._link import DeadlineError, Link, deadline_in
from ._output import Sink, sinks
from ._result import Acceptor, Result
from ._stream import Exchange
from .v1 import hold_pb2
from .v1 import mediate_pb2 as pb


@dataclass(frozen=True)
class Explanation:
    """What run would do now. The rule is the one that matches, or else the nearest."""

    verdict: Literal["run", "hold", "refuse"]
    rule: str
    consequence: str
    reason: str
    detail: str


class Core:
    """What both clients do."""

    def __init__(self, link: Link, guard_keys: Keys | None) -> None:
        self._link, self._acceptor = link, Acceptor(link, guard_keys)

    async def run(self, args: Args, text: bool, encoding: str | None, options: RunOptions) -> Result[Any]:
        check_names(options, RunOptions.__optional_keys__)
        encoding = encoding or ("utf-8" if text else None)
        command = command_of(args, options, encoding or "utf-8")
        call = pb.Call(request_id=options.get("request_id") or str(uuid.uuid4()), command=command)
        output = sinks(self._link.runtime, *targets_of(options))
        try:
            reply = await self._mediate(call, output, options)
        except DeadlineError:
            captured = (sink.captured() for sink in output)
            raise subprocess.TimeoutExpired(list(command.argv), options.get("timeout") or 0, *captured) from None
        result = await self._acceptor.accept(call, reply, output, encoding, options.get("errors"))
        if result.replayed and (result.stdout_truncated or result.stderr_truncated):
            raise TruncatedError(result)
        if options.get("check"):
            result.check_returncode()
        return result

    async def _mediate(self, call: pb.Call, output: tuple[Sink, Sink], options: RunOptions) -> pb.Result:
        source, deadline, wait_until = source_of(call.command, options), deadline_in(options.get("timeout")), 0.0

        async def attempt(signed: pb.SignedCall) -> pb.Result:
            await self._acceptor.prepare()
            return await Exchange(self._link, source, output, deadline).run(signed, options.get("on_start"))

        while True:
            reply = await self._link.persist("ExecuteStream", call, attempt, deadline, wait_until)
            if reply.reason == "stdin_not_signed" and source is not None:
                call.command.stdin = await read_all(self._link.runtime, source, deadline)
                call.command.stdin_follows, source = False, None
                continue
            if reply.status != pb.STATUS_HELD or not options.get("wait"):
                return reply
            wait_until = wait_until or time.monotonic() + options["wait"]
            if on_hold := options.get("on_hold"):
                await self._link.runtime.settle(on_hold(HeldError(reply.hold_id, reply.detail)))
            if not await self.wait_hold(reply.hold_id, min(wait_until, deadline or math.inf)):
                if deadline and deadline < wait_until:
                    raise DeadlineError
                return reply

    async def wait_hold(self, hold_id: str, deadline: float | None) -> bool:
        try:
            reply = await self._link.unary("WaitHold", pb.Call(hold_id=hold_id), deadline, not_before=math.inf)
        except DeadlineError:
            return False
        _check_refusal(reply)
        if reply.state == hold_pb2.HOLD_STATE_DENIED:
            raise RefusedError("approval_denied", reply.detail)
        if reply.state == hold_pb2.HOLD_STATE_EXPIRED:
            raise RefusedError("hold_expired", f"hold {hold_id} has expired; repeat the command to ask again")
        return True

    async def result(self, request_id: str) -> Result[bytes]:
        call = pb.Call(request_id=request_id)
        reply = await self._link.unary("GetResult", call)
        output = sinks(self._link.runtime, subprocess.PIPE, subprocess.PIPE)
        return await self._acceptor.accept(call, reply.result, output, None, None)

    async def explain(self, args: Args, options: CommandOptions) -> Explanation:
        check_names(options, CommandOptions.__optional_keys__)
        reply = await self._link.unary("Explain", pb.Call(command=command_of(args, options)))
        verdict: Any = pb.Verdict.Name(reply.verdict).removeprefix("VERDICT_").lower()
        return Explanation(verdict, reply.rule, reply.consequence, reply.reason, reply.detail)

    async def rules(self) -> list[pb.Rule]:
        rules: list[pb.Rule] = []
        call = pb.Call()
        while True:
            reply = await self._link.unary("ListRules", call)
            _check_refusal(reply)
            rules += reply.rules
            if not reply.next_page_token:
                return rules
            call.page_token = reply.next_page_token


def _check_refusal(reply: pb.WaitHoldResponse | pb.ListRulesResponse) -> None:
    if reply.HasField("refusal"):
        raise RefusedError(reply.refusal.reason, reply.refusal.detail)
