import json
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from ._errors import IdentityError, RefusedError
from ._keys import StrPath, private_key, read_text
from .v1.mediate_pb2 import Call, SignedCall

MAX_CALL_BYTES = 4 << 20


@dataclass(frozen=True)
class Credentials:
    """An agent's key and its authority: the text of agent.key, token.json and decision.json."""

    key: str = field(repr=False)
    token: str = field(repr=False)
    decision: str = field(repr=False)

    @classmethod
    def read(cls, directory: StrPath) -> "Credentials":
        """Reads an identity directory, as `genesisguard init` and `genesisguard issue` write it."""
        key = Path(directory, "agent.key")
        texts = [read_text(key.with_name(name)) for name in ("agent.key", "token.json", "decision.json")]
        status = key.stat()
        # Kubernetes and systemd hand over a secret as root's file that a group may read.
        if status.st_mode & (0o026 if status.st_uid == 0 else 0o066):
            raise IdentityError(f"other users can read or change the private key {key}; run `chmod 600 {key}`")
        return cls(*texts)


Identity = Callable[[], Credentials | Awaitable[Credentials]]


def as_identity(identity: StrPath | Identity | None) -> Identity:
    if callable(identity):
        return identity
    name = identity or os.environ.get("GENESISGUARD_IDENTITY")
    if not name:
        raise IdentityError(
            "no identity: set GENESISGUARD_IDENTITY to the directory that holds agent.key, token.json and decision.json"
        )
    directory = Path(name).absolute()
    Credentials.read(directory)
    return lambda: Credentials.read(directory)


def sign(credentials: Credentials, method: str, call: Call) -> SignedCall:
    """Completes a call with the present time and credentials."""
    try:
        call.agent_id = json.loads(credentials.token)["bearer_sovereign_id"]
    except (ValueError, KeyError, TypeError) as error:
        raise IdentityError(f"the token cannot be read ({error}); `genesisguard issue` writes one") from None
    call.requested_at.GetCurrentTime()
    if method not in ("WaitHold", "GetResult"):
        call.token_json, call.decision_json = credentials.token, credentials.decision
    body = call.SerializeToString()
    if len(body) > MAX_CALL_BYTES:
        raise RefusedError(
            "request_too_large",
            "the call is larger than 4 MiB, with its arguments and any input that must be approved; "
            "put large data in a file",
        )
    context = f"/genesisguard.v1.MediateService/{method}\n".encode()
    return SignedCall(body=body, signature=private_key(credentials.key).sign(context + body))
