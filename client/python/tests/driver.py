"""Makes the calls of client/scenarios with Client (`sync`) or AsyncClient (`asyncio`): a line of JSON in, lines out."""

import asyncio
import inspect
import json
import signal
import subprocess
import sys
import threading
from functools import partial

import genesisguard as gg

ASYNC = sys.argv[1] == "asyncio"
ERRORS = {
    gg.RefusedError: "refused",
    gg.HeldError: "held",
    gg.LostError: "lost",
    gg.UnreachableError: "unreachable",
    gg.UnverifiedError: "unverified",
    subprocess.TimeoutExpired: "timeout",
    EOFError: "input",
}


def report(**fields):
    print(json.dumps(fields), flush=True)


async def settled(value):
    return await value if inspect.isawaitable(value) else value


def stdin(call):
    yield call["stdin"].encode() * call["repeat"]
    if call["stdin_fails"]:
        raise EOFError


async def async_stdin(call):
    for data in stdin(call):
        yield data


def command_options(call):
    return {"cwd": call["dir"], "consequence": call["consequence"], "input": call["input"] or None}


def run_options(call, streamed):
    def write(data):
        if call["stdout_breaks"]:
            raise BrokenPipeError
        if not streamed:
            report(event="output")
        streamed.extend(data)

    def started(process):
        report(event="start")
        if delay := call["terminate_after"]:
            terminate = partial(process.send_signal, signal.SIGTERM)
            asyncio.get_running_loop().call_later(delay, terminate) if ASYNC else threading.Timer(
                delay, terminate
            ).start()

    return command_options(call) | {
        "stdin": (async_stdin if ASYNC else stdin)(call) if call["stdin"] else None,
        "stdout": write if call["stream"] else subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "request_id": call["request_id"],
        "wait": call["wait"],
        "timeout": call["timeout"] or None,
        "on_start": started,
        "on_hold": lambda held: report(event="hold", hold_id=held.hold_id),
    }


def describe(result, streamed):
    stdout = result.stdout or streamed
    return {
        "stdout": stdout[:1000].decode(),
        "stdout_bytes": len(stdout),
        "stderr": result.stderr.decode(),
        "exit_code": result.returncode,
        "replayed": result.replayed,
        "truncated": result.stdout_truncated,
        "rule": result.record["rule"],
        "outcome": result.record["outcome"],
        "record": result.record_json,
        "receipt": result.receipt_json,
    }


def dial(call):
    def credentials():
        found = gg.Credentials.read(call["identity"])
        return asyncio.sleep(0, found) if ASYNC else found

    identity = credentials if call["callback"] else call["identity"]
    kind = gg.AsyncClient if ASYNC else gg.Client
    return kind(call["socket"], identity, guard_keys=call["key"] or None, patience=call["patience"])


async def perform(client, call, streamed):
    match call["op"]:
        case "run":
            return describe(await settled(client.run(call["argv"], **run_options(call, streamed))), streamed)
        case "result":
            return describe(await settled(client.result(call["request_id"])), streamed)
        case "explain":
            return vars(await settled(client.explain(call["argv"], **command_options(call))))
        case "rules":
            return {"rules": len(await settled(client.rules()))}
        case "wait_hold" if not await settled(client.wait_hold(call["hold_id"], call["timeout"] or None)):
            return {"error": "timeout"}
        case "verify_receipt":
            gg.verify_receipt(call["receipt"], call["key"])
        case "verify_record":
            gg.verify_record(call["record"], call["key"], receipt=call["receipt"])
    return {}


async def main():
    client = None
    while line := await asyncio.to_thread(sys.stdin.readline):
        call, streamed = json.loads(line), bytearray()
        if call["op"] == "dial":
            await settled(client and client.close())
            client = dial(call)
        try:
            report(**await perform(client, call, streamed))
        except gg.TruncatedError as error:
            report(**describe(error.result, streamed))
        except Exception as error:
            found = {name: getattr(error, name) for name in ("reason", "hold_id", "request_id") if hasattr(error, name)}
            if result := getattr(error, "result", None):
                found |= describe(result, streamed)
            report(error=ERRORS.get(type(error), repr(error)), **found)


asyncio.run(main())
