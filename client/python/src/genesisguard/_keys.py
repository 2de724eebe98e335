import base64
import os
from collections.abc import Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ._errors import IdentityError

StrPath = str | os.PathLike[str]
Keys = StrPath | Sequence[StrPath]
"""One public key or several, each the path of a .pub file or the key's text."""

_FIELD = 2**255 - 19


def private_key(text: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(_key_bytes(text, "Private"))


def public_key(text: str) -> Ed25519PublicKey:
    raw = _key_bytes(text, "Public")
    y = int.from_bytes(raw, "little") % 2**255
    # The factors vanish for the points of order 4, of orders 1 and 2, and of order 8.
    if y >= _FIELD or y * (y**2 - 1) * (121665 * y**4 - 243332 * y**2 + 121666) % _FIELD == 0:
        raise IdentityError(
            "anyone could sign for this public key; give the .pub file that `genesisguard keygen` wrote"
        )
    return Ed25519PublicKey.from_public_bytes(raw)


def public_keys(keys: Keys) -> list[Ed25519PublicKey]:
    several = [keys] if isinstance(keys, str | os.PathLike) else keys
    return [public_key(key if isinstance(key, str) and _is_text(key) else read_text(Path(key))) for key in several]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise IdentityError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeError:
        raise IdentityError(f"{path} is not UTF-8; save it so") from None


def _is_text(key: str) -> bool:
    return "\n" in key or (key.rstrip().endswith("=") and not Path(key).exists())


def _key_bytes(text: str, kind: str) -> bytes:
    """Never quotes the text in an error: it may be a secret."""
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    other = "Public" if kind == "Private" else "Private"
    if f"# Ed25519 {other} Key" in lines:
        raise IdentityError(f"this is a {other.lower()} key; give the {kind.lower()} one")
    try:
        raw = base64.b64decode("".join(line for line in lines if not line.startswith("#")), validate=True)
    except ValueError:
        raw = b""
    if len(raw) != 32:
        raise IdentityError("a key is 32 bytes in base64, not PEM or OpenSSH; make one with `genesisguard keygen`")
    return raw
