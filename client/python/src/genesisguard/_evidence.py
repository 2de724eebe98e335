import base64
import contextlib
import hashlib
import json
from typing import Any, NoReturn, cast

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ._errors import UnverifiedError
from ._keys import Keys, public_keys
from ._records import Receipt, Record

_SHARED = ("request_id", "agent_sovereign_id", "guard_sovereign_id", "capability", "decision_id")


def verify_receipt(receipt: str | bytes, keys: Keys) -> Receipt:
    """Checks, offline, that one of the guard's keys signed a receipt. Raises UnverifiedError."""
    return cast(Receipt, _receipt(receipt, public_keys(keys)))


def verify_record(record: str | bytes, keys: Keys, *, receipt: str | bytes | None = None) -> Record:
    """The same for an execution record. Given a receipt, it also checks that, and that the two describe one run."""
    return verify_both(record, receipt, public_keys(keys))[0]


def verify_both(
    record_json: str | bytes, receipt_json: str | bytes | None, keys: list[Ed25519PublicKey]
) -> tuple[Record, Receipt | None]:
    record = _parse(record_json)
    if "record_version" not in record:
        raise UnverifiedError("missing_field", "this is not an execution record: it has no record_version")
    if record["record_version"] != 1:
        raise UnverifiedError("unsupported_version", "this package reads record_version 1; use a newer release")
    _check_signature(record, keys)
    if receipt_json is None:
        return cast(Record, record), None
    receipt = _receipt(receipt_json, keys)
    if (
        record["receipt_digest"] != hashlib.sha256(_signed_form(receipt)).hexdigest()
        or record["exit_code"] != receipt["subprocess_exit_code"]
        or any(record[name] != receipt[name] for name in _SHARED)
    ):
        raise UnverifiedError("receipt_mismatch", "the record is for another receipt; use the pair from one run")
    return cast(Record, record), cast(Receipt, receipt)


def _receipt(text: str | bytes, keys: list[Ed25519PublicKey]) -> dict[str, Any]:
    try:
        receipt = _parse(text)
    except UnverifiedError as error:
        raise UnverifiedError("malformed_receipt", str(error)) from None
    if "rejection_id" in receipt:
        raise UnverifiedError("not_a_receipt", "this is a rejection; only a command that ran to its end has a receipt")
    if receipt.keys() | {"signature"} != Receipt.__required_keys__:
        raise UnverifiedError("malformed_receipt", "its members are not a receipt's; get it again from the guard")
    _check_signature(receipt, keys)
    return receipt


def _signed_form(record: dict[str, Any]) -> bytes:
    unsigned = {name: value for name, value in record.items() if name != "signature"}
    return json.dumps(unsigned, sort_keys=True, separators=(",", ":")).encode()


def _check_signature(record: dict[str, Any], keys: list[Ed25519PublicKey]) -> None:
    match record.get("signature"):
        case None:
            raise UnverifiedError("missing_signature", "the record is not signed; ask the guard for a signed one")
        case {"key_id": str(), "sig": str(signature), **others} if not others:
            signed = _signed_form(record)
            for key in keys:
                with contextlib.suppress(InvalidSignature, ValueError):
                    key.verify(base64.b64decode(signature), signed)
                    return
    raise UnverifiedError(
        "invalid_signature", "the record was changed after signing, or signed with another key; check the guard's key"
    )


def _parse(data: str | bytes) -> dict[str, Any]:
    try:
        text = data.decode() if isinstance(data, bytes) else data
        value = json.loads(text, object_pairs_hook=_unique, parse_float=_no_float, parse_constant=_no_float)
    except (ValueError, RecursionError) as error:
        raise UnverifiedError("invalid_json", str(error)) from None
    if not isinstance(value, dict):
        raise UnverifiedError("invalid_field", "a record is a JSON object")
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise UnverifiedError("duplicate_key", "an object has a key twice, which two parsers could read differently")
    return members


def _no_float(_: str) -> NoReturn:
    raise UnverifiedError("invalid_field", "a record's numbers are plain integers")
