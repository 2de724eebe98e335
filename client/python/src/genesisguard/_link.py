import math
import os
import socket
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import grpc

from ._errors import GuardError, LostError, RefusedError, UnreachableError
from ._identity import Identity, sign
from ._keys import StrPath
from ._runtime import Runtime
from .v1 import mediate_pb2 as pb
from .v1.mediate_pb2_grpc import MediateServiceStub

T = TypeVar("T")

_PAUSE = 0.05
_OPTIONS = (
    ("grpc.default_authority", "localhost"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 250),
    ("grpc.max_receive_message_length", 64 << 20),
)


class DeadlineError(Exception):
    """Not TimeoutError, which a caller's callback or file may raise too."""


def remaining(deadline: float | None) -> float | None:
    return None if deadline is None or deadline == math.inf else max(deadline - time.monotonic(), 0.001)


def deadline_in(seconds: float | None) -> float | None:
    return None if seconds is None else time.monotonic() + seconds


def default_socket() -> Path:
    if named := os.environ.get("GENESISGUARD_SOCKET"):
        return Path(named)
    home = os.environ.get("HOME")
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("XDG_STATE_HOME") or (home and f"{home}/.local/state")
    return Path(base or "/run", "genesisguard/guard.sock")


class Link:
    """The connection to a guard. It signs a call, and sends it until it is answered."""

    def __init__(self, runtime: Runtime, path: StrPath | None, identity: Identity, patience: float) -> None:
        self.runtime, self.patience, self._identity = runtime, patience, identity
        self._path = str(Path(path or default_socket()).absolute())
        self.channel = runtime.channel(f"unix://{quote(self._path)}", _OPTIONS)
        self.mediate = MediateServiceStub(self.channel)
        self._answered_at = -math.inf

    async def unary(self, method: str, call: pb.Call, deadline: float | None = None, not_before: float = 0) -> Any:
        async def attempt(signed: pb.SignedCall) -> Any:
            request = getattr(pb, f"{method}Request")(call=signed)
            return await self.runtime.settle(getattr(self.mediate, method)(request, timeout=remaining(deadline)))

        return await self.persist(method, call, attempt, deadline, not_before)

    async def persist(
        self,
        method: str,
        call: pb.Call,
        attempt: Callable[[pb.SignedCall], Awaitable[T]],
        deadline: float | None,
        not_before: float,
    ) -> T:
        """With no guard to begin with, it fails at once, or at not_before if that is later."""
        sent, give_up = False, 0.0
        while True:
            began = time.monotonic()
            if deadline is not None and began >= deadline:
                raise DeadlineError
            # gRPC does not tell whether a failed call left the process, so the socket is tried first.
            fault = None if began - self._answered_at < _PAUSE else self._probe()
            if fault is None:
                signed = await self._sign(method, call, sent)
                try:
                    reply = await attempt(signed)
                except grpc.RpcError as error:
                    fault = _unavailable(error)
                else:
                    self._answered_at = time.monotonic()
                    return reply
                if not sent or time.monotonic() - began > self.patience:
                    sent, give_up = True, time.monotonic() + self.patience
            if time.monotonic() > max(not_before, give_up):
                if sent and call.request_id:
                    raise LostError(call.request_id)
                raise UnreachableError(
                    f"the guard is unreachable on {self._path} ({fault}); "
                    "start it, or name its socket in GENESISGUARD_SOCKET"
                )
            await self.runtime.sleep(_PAUSE)

    async def _sign(self, method: str, call: pb.Call, sent: bool) -> pb.SignedCall:
        try:
            return sign(await self.runtime.settle(self._identity()), method, call)
        except Exception as error:
            if sent and call.request_id:
                raise LostError(call.request_id) from error
            raise

    def _probe(self) -> str | None:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                probe.connect(self._path)
            except BlockingIOError:  # a guard with a full backlog
                pass
            except OSError as error:
                return str(error)
        return None


def _unavailable(error: grpc.RpcError) -> str:
    """Raises for anything that another attempt would not cure."""
    match error.code():
        case grpc.StatusCode.UNAVAILABLE:
            return str(error.details())
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            raise DeadlineError from None
        case grpc.StatusCode.PERMISSION_DENIED:
            raise RefusedError("peer_not_allowed", str(error.details())) from None
    raise GuardError(f"the call failed ({error.code().name}): {error.details()}") from error
