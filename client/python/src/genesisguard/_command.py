import io
import os
import subprocess
from collections.abc import AsyncIterable, Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict

from ._errors import HeldError, RefusedError
from ._keys import StrPath
from .v1.mediate_pb2 import Command

if TYPE_CHECKING:
    from ._stream import Process

Args = Sequence[StrPath]
Source = IO[Any] | Iterable[bytes] | AsyncIterable[bytes]
Target = int | IO[Any] | Callable[[bytes], object] | None

_MAX_SIGNED_INPUT = 3 << 20  # leaves room in a call for all else


class CommandOptions(TypedDict, total=False):
    """What bears on a verdict. docs/python.md describes each."""

    cwd: StrPath | None
    input: str | bytes | None
    capability: str
    env_names: Sequence[str]
    consequence: Literal["recoverable", "irreversible"]


class RunOptions(CommandOptions, total=False):
    """The keywords of run, apart from text and encoding."""

    stdin: Source | int | None
    stdout: Target
    stderr: Target
    capture_output: bool
    errors: str
    check: bool
    timeout: float | None
    wait: float
    request_id: str
    on_start: "Callable[[Process], object]"
    on_hold: Callable[[HeldError], object]


def check_names(options: CommandOptions, known: frozenset[str]) -> None:
    if unknown := sorted(options.keys() - known):
        hint = "; the guard uses no shell, and its rule sets the environment" if {"shell", "env"} & {*unknown} else ""
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}{hint}")


def command_of(args: Args, options: CommandOptions, encoding: str = "utf-8") -> Command:
    if isinstance(args, str | bytes):
        raise TypeError("args is a list of the program and its arguments, since no shell reads it; see shlex.split")
    data = options.get("input")
    stdin = data.encode(encoding) if isinstance(data, str) else data
    try:
        return Command(
            argv=[os.fspath(arg) for arg in args],
            directory=str(Path(options.get("cwd") or "").absolute()),
            stdin=stdin,
            capability=options.get("capability"),
            env_names=options.get("env_names"),
            consequence=options.get("consequence"),
        )
    except ValueError:
        raise RefusedError(
            "malformed_request", "an argument or the directory is not UTF-8; pass such data as input or in a file"
        ) from None


def source_of(command: Command, options: RunOptions) -> Source | None:
    """Returns the input to stream, and says in the command whether any follows."""
    source = options.get("stdin")
    if source is not None and options.get("input") is not None:
        raise ValueError("stdin and input may not both be used")
    if isinstance(source, int | str | bytes):
        if source != subprocess.DEVNULL:
            raise TypeError("stdin is a file or an iterable of bytes; give data that you have as input")
        return None
    if len(command.stdin) > _MAX_SIGNED_INPUT:
        source, command.stdin = io.BytesIO(command.stdin), b""
    command.stdin_follows = source is not None
    return source


def targets_of(options: RunOptions) -> tuple[Target, Target]:
    targets = options.get("stdout"), options.get("stderr")
    if not options.get("capture_output"):
        return targets
    if targets != (None, None):
        raise ValueError("stdout and stderr may not be used with capture_output")
    return subprocess.PIPE, subprocess.PIPE
