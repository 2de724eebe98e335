"""What is particular to Python. client/scenarios runs this in the workspace of a real guard."""

import asyncio
import contextlib
import io
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import genesisguard as gg

IDENTITY = Path(os.environ["GENESISGUARD_IDENTITY"])


def sh(script):
    return ["sh", "-c", script]


@pytest.fixture
def guard():
    with gg.Client() as client:
        yield client


@pytest.mark.parametrize(
    "options",
    [
        {"capture_output": True, "input": b"\xff\r\n"},
        {"capture_output": True, "input": "é\r\nb\rc", "text": True},
        {"capture_output": True, "input": "é", "encoding": "latin-1"},
        {"capture_output": True, "input": b"x" * 5_000_000},
        {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL},
        {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "input": b""},
    ],
)
def test_run_agrees_with_subprocess(guard, options):
    args = sh("cat; echo err >&2; exit 4")
    ours, theirs = guard.run(args, **options), subprocess.run(args, **options)
    assert {name: getattr(ours, name) for name in vars(theirs)} == vars(theirs)


def test_check_and_timeout(guard):
    with pytest.raises(subprocess.CalledProcessError) as failed:
        guard.run(sh("echo why >&2; exit 2"), check=True, capture_output=True, text=True)
    assert (failed.value.returncode, failed.value.stderr) == (2, "why\n")
    with pytest.raises(subprocess.TimeoutExpired):
        guard.run(sh("true"), consequence="recoverable", wait=60, timeout=0.2)


def test_files(guard, tmp_path, capfd):
    guard.run(sh("echo out; echo err >&2"))
    assert capfd.readouterr() == ("out\n", "err\n")
    with contextlib.redirect_stdout(io.StringIO()) as notebook:
        guard.run(sh("cat"), stdin=io.StringIO("é" * 100_000))
    assert notebook.getvalue() == "é" * 100_000
    (tmp_path / "in").write_text("from a file")
    with (tmp_path / "in").open() as source, (tmp_path / "out").open("w") as target:
        target.write("first, ")
        guard.run(sh("cat"), stdin=source, stdout=target)
    assert (tmp_path / "out").read_text() == "first, from a file"


def test_input_in_small_pieces_keeps_its_order(guard):
    lines = [b"%d\n" % number for number in range(100_000)]
    assert guard.run(sh("cat"), stdin=lines, capture_output=True).stdout == b"".join(lines)


def test_a_failing_callback_ends_the_command(guard):
    with pytest.raises(ZeroDivisionError):
        guard.run(sh("yes"), stdout=lambda _: 1 / 0, request_id="callback")
    with pytest.raises(gg.RefusedError) as refusal:
        guard.result("callback")
    assert refusal.value.result.record["outcome"] == "cancelled"
    assert pickle.loads(pickle.dumps(refusal.value)).reason == "subprocess_blocked"


def test_stored_output_that_is_short_is_an_error(guard):
    args, options = sh("head -c 2000000 /dev/zero"), {"capture_output": True, "request_id": "long"}
    assert len(guard.run(args, **options).stdout) == 2_000_000
    with pytest.raises(gg.TruncatedError, match="has run"):
        guard.run(args, **options)


@pytest.mark.parametrize(
    "call", ["gg.Client().run(ARGS, stdin=sys.stdin)", "asyncio.run(run())"], ids=["sync", "asyncio"]
)
def test_an_open_stdin_does_not_hold_the_process(call):
    source = f"""import asyncio, sys, genesisguard as gg
ARGS = ["sh", "-c", "sleep 0.1"]
async def run(): await gg.AsyncClient().run(ARGS, stdin=sys.stdin)
{call}"""
    with subprocess.Popen([sys.executable, "-c", source], stdin=subprocess.PIPE) as child:
        assert child.wait(60) == 0


def test_threads_share_a_client(guard):
    with ThreadPoolExecutor(8) as pool:
        outputs = pool.map(lambda n: guard.run(sh(f"printf {n}"), capture_output=True).stdout, range(40))
    assert [int(output) for output in outputs] == list(range(40))


def test_cancelling_a_task_ends_its_command_alone():
    async def main():
        async with gg.AsyncClient() as guard:
            started = asyncio.get_running_loop().create_future()
            task = asyncio.create_task(guard.run(sh("exec sleep 600"), on_start=started.set_result))
            process = Path(f"/proc/{(await started).pid}")
            assert await asyncio.to_thread(process.exists)
            others = asyncio.gather(*(guard.run(sh(f"exit {n}")) for n in range(20)))
            task.cancel()
            assert [result.returncode for result in await others] == list(range(20))
            while await asyncio.to_thread(process.exists):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            assert task.cancelled()

    asyncio.run(asyncio.wait_for(main(), 60))


@pytest.mark.parametrize(
    ("args", "options", "error", "words"),
    [
        ("echo hello", {}, TypeError, "no shell"),
        (["echo"], {"shell": True}, TypeError, "no shell"),
        (["echo"], {"input": "a", "stdin": [b"b"]}, ValueError, "not both"),
        (["echo"], {"stdin": "text"}, TypeError, "as input"),
        (["echo", os.fsdecode(b"\xff")], {}, gg.RefusedError, "not UTF-8"),
        ([], {}, gg.RefusedError, "empty"),
    ],
)
def test_mistakes_are_named(guard, args, options, error, words):
    with pytest.raises(error, match=words):
        guard.run(args, **options)


def test_identity_files(tmp_path):
    key = Path(shutil.copytree(IDENTITY, tmp_path / "agent"), "agent.key")
    key.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert gg.Client(identity=key.parent).run(sh("true")).returncode == 0
    assert "Ed25519" not in repr(gg.Credentials.read(key.parent))
    with pytest.raises(gg.IdentityError, match="private key; give the public"):
        gg.Client(guard_keys=key)
    with pytest.raises(gg.IdentityError, match="anyone could sign"):
        gg.Client(guard_keys="A" * 43 + "=")
    key.chmod(0o644)
    with pytest.raises(gg.IdentityError, match="chmod 600"):
        gg.Client(identity=key.parent)


def test_a_socket_path_needs_no_escaping(tmp_path):
    link = tmp_path / "a b%41?#é"
    link.symlink_to(os.environ["GENESISGUARD_SOCKET"])
    assert gg.Client(link).run(sh("true")).returncode == 0


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-q", "-p", "no:cacheprovider"]))
