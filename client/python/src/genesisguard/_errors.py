from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._result import Result


class GuardError(Exception):
    """The base of this package's errors."""


class RefusedError(GuardError):
    """A call that the guard turned down, or a command that it cut off. Only the latter has a result."""

    def __init__(self, reason: str, detail: str, result: Result[Any] | None = None) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail, self.result = reason, detail, result

    def __str__(self) -> str:
        return f"refused ({self.reason}): {self.detail}"


class HeldError(GuardError):
    """A command that waits for a person. Once its hold is approved, run the same command again."""

    def __init__(self, hold_id: str, detail: str) -> None:
        super().__init__(hold_id, detail)
        self.hold_id, self.detail = hold_id, detail

    def __str__(self) -> str:
        return f"held: {self.detail}"


class UnreachableError(GuardError):
    """No guard took the call. Nothing has run."""


class LostError(GuardError):
    """The guard went away before it had answered. The command may have run: Client.result finds out."""

    def __init__(self, request_id: str) -> None:
        super().__init__(request_id)
        self.request_id = request_id

    def __str__(self) -> str:
        return f"the guard went away during request {self.request_id}, which may have run; ask for its result"


class TruncatedError(GuardError):
    """A command that has run, of whose output the guard has stored only the beginning. See result."""

    def __init__(self, result: Result[Any]) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"the command has run, with exit code {self.result.returncode}, but not all of its output was kept"


class UnverifiedError(GuardError):
    """Evidence that does not verify, or a reply that its evidence does not bear out. The command may have run."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


class IdentityError(GuardError):
    """A key, token or decision that cannot be read."""
