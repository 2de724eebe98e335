import contextlib
import subprocess
from typing import Any, AnyStr

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from grpc import RpcError

from ._errors import HeldError, RefusedError, UnverifiedError
from ._evidence import verify_both
from ._keys import Keys, public_key, public_keys
from ._link import Link
from ._output import Sink
from ._records import Receipt, Record
from .v1 import mediate_pb2 as pb
from .v1.verify_pb2 import GetPublicKeyRequest
from .v1.verify_pb2_grpc import VerifyServiceStub


class Result(subprocess.CompletedProcess[AnyStr]):
    """A command that was admitted. Its evidence has been verified."""

    record: Record
    receipt: Receipt | None
    """None if the command was cut off."""
    record_json: str
    receipt_json: str
    replayed: bool
    """It had run before this reply was asked for."""
    stdout_truncated: bool
    """The command wrote more than the caller has been given."""
    stderr_truncated: bool


class Acceptor:
    """Turns a reply into a result or an error, and believes only what is signed."""

    def __init__(self, link: Link, pinned: Keys | None) -> None:
        self._link, self._pinned = link, pinned is not None
        self._keys = [] if pinned is None else public_keys(pinned)

    async def prepare(self) -> None:
        """Asks for the keys before the first command: a guard that is stopping leaves after its last reply."""
        if not self._keys and not self._pinned:
            with contextlib.suppress(UnverifiedError):
                self._keys = await self._fetch_keys(wait=False)

    async def accept(
        self, call: pb.Call, reply: pb.Result, output: tuple[Sink, Sink], encoding: str | None, errors: str | None
    ) -> Result[Any]:
        ran = reply.status == pb.STATUS_RAN
        if reply.status == pb.STATUS_HELD:
            raise HeldError(reply.hold_id, reply.detail)
        if not ran and not reply.record_json:
            raise RefusedError(reply.reason, reply.detail)
        try:
            record, receipt = await self._verify(reply)
            _check_against(call, record, receipt, ran)
            stdout_cut, stdout_agrees = await output[0].finish(reply.stdout, record["stdout"], reply.replayed)
            stderr_cut, stderr_agrees = await output[1].finish(reply.stderr, record["stderr"], reply.replayed)
            if not (stdout_agrees and stderr_agrees):
                raise UnverifiedError("reply_mismatch", "the output is not what the record describes")
        except UnverifiedError as error:
            raise UnverifiedError(error.reason, f"request {call.request_id} may have run: {error.detail}") from None
        code = record["exit_code"]
        # Output that stops short may stop inside a character.
        errors = errors or ("strict" if ran and not (stdout_cut or stderr_cut) else "replace")
        captured = (sink.captured(encoding, errors) for sink in output)
        result: Result[Any] = Result(record["argv"], -1 if code is None else code, *captured)
        result.record, result.receipt, result.replayed = record, receipt, reply.replayed
        result.record_json, result.receipt_json = reply.record_json, reply.receipt_json
        result.stdout_truncated, result.stderr_truncated = stdout_cut, stderr_cut
        if not ran:
            raise RefusedError(reply.reason, reply.detail, result)
        return result

    async def _verify(self, reply: pb.Result) -> tuple[Record, Receipt | None]:
        """Asks the guard for its keys again, in case they have been rotated."""
        try:
            return verify_both(reply.record_json, reply.receipt_json or None, self._keys)
        except UnverifiedError:
            if self._pinned:
                raise
        self._keys = await self._fetch_keys(wait=True)
        return verify_both(reply.record_json, reply.receipt_json or None, self._keys)

    async def _fetch_keys(self, wait: bool) -> list[Ed25519PublicKey]:
        ask = VerifyServiceStub(self._link.channel).GetPublicKey
        try:
            reply = await self._link.runtime.settle(
                ask(GetPublicKeyRequest(), timeout=self._link.patience, wait_for_ready=wait)
            )
        except RpcError as error:
            raise UnverifiedError("key_unavailable", f"the guard's key cannot be had: {error.details()}") from None
        return [public_key(text) for text in (reply.public_key, *reply.earlier_keys)]


def _check_against(call: pb.Call, record: Record, receipt: Receipt | None, ran: bool) -> None:
    if (record["request_id"], record["agent_sovereign_id"]) != (call.request_id, call.agent_id):
        raise UnverifiedError("reply_mismatch", "the record is of another request")
    if call.HasField("command") and record["argv"] != list(call.command.argv):
        raise UnverifiedError("reply_mismatch", "the record is of another command")
    if ran != (record["outcome"] == "exited") or (ran and receipt is None):
        raise UnverifiedError("reply_mismatch", "the record has another outcome than the reply")
