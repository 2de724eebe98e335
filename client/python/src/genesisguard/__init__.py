"""Run commands through a guard. Make a Client, or an AsyncClient, and call its run.

Each call is signed, the evidence that comes back is verified, and a lost reply is asked for again.
No command ever runs twice.
"""

from ._async import AsyncClient
from ._command import CommandOptions, RunOptions
from ._core import Explanation
from ._errors import (
    GuardError,
    HeldError,
    IdentityError,
    LostError,
    RefusedError,
    TruncatedError,
    UnreachableError,
    UnverifiedError,
)
from ._evidence import verify_receipt, verify_record
from ._identity import Credentials
from ._records import Receipt, Record
from ._result import Result
from ._stream import Process
from ._sync import Client
from .v1.mediate_pb2 import Rule

__all__ = [
    "AsyncClient",
    "Client",
    "CommandOptions",
    "Credentials",
    "Explanation",
    "GuardError",
    "HeldError",
    "IdentityError",
    "LostError",
    "Process",
    "Receipt",
    "Record",
    "RefusedError",
    "Result",
    "Rule",
    "RunOptions",
    "TruncatedError",
    "UnreachableError",
    "UnverifiedError",
    "verify_receipt",
    "verify_record",
]
