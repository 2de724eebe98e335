// Makes the calls of client/scenarios: a line of JSON in, lines out.
import { Buffer } from "node:buffer";
import { stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { setTimeout } from "node:timers";

import { Client, readCredentials, TruncatedError, verifyReceipt, verifyRecord } from "genesisguard";

const ERRORS = {
  RefusedError: "refused",
  HeldError: "held",
  LostError: "lost",
  UnreachableError: "unreachable",
  UnverifiedError: "unverified",
  TimeoutError: "timeout",
  EvalError: "input",
};

const report = (fields) => stdout.write(`${JSON.stringify(fields)}\n`);

async function* source(call) {
  yield call.stdin.repeat(call.repeat);
  if (call.stdin_fails) throw new EvalError("the input broke");
}

function options(call, streamed) {
  const write = (chunk, _, done) => {
    if (call.stdout_breaks) return done(Object.assign(new Error("broken pipe"), { code: "EPIPE" }));
    if (streamed.push(chunk) === 1) report({ event: "output" });
    done();
  };
  return {
    cwd: call.dir,
    consequence: call.consequence,
    input: call.input || undefined,
    stdin: call.stdin ? source(call) : undefined,
    stdout: call.stream ? new Writable({ write }) : undefined,
    requestId: call.request_id,
    waitMs: call.wait * 1000,
    timeoutMs: call.timeout * 1000 || undefined,
    onHold: (held) => report({ event: "hold", hold_id: held.holdId }),
    onStart: (command) => {
      report({ event: "start" });
      if (call.terminate_after) setTimeout(() => command.kill(), call.terminate_after * 1000);
    },
  };
}

function describe(result, streamed) {
  const output = Buffer.concat([...streamed, result.stdoutBytes]);
  return {
    stdout: output.subarray(0, 1000).toString(),
    stdout_bytes: output.length,
    stderr: result.stderr,
    exit_code: result.exitCode,
    replayed: result.replayed,
    truncated: result.stdoutTruncated,
    rule: result.record.rule,
    outcome: result.record.outcome,
    record: result.recordJson,
    receipt: result.receiptJson,
  };
}

let client;

const operations = {
  dial(call) {
    client?.close();
    const identity = call.callback ? async () => readCredentials(call.identity) : call.identity;
    client = new Client({
      socket: call.socket,
      identity,
      guardKeys: call.key || undefined,
      patienceMs: call.patience * 1000,
    });
  },
  run: async (call, streamed) => describe(await client.run(call.argv, options(call, streamed)), streamed),
  result: async (call) => describe(await client.result(call.request_id), []),
  explain: (call) => client.explain(call.argv, options(call)),
  rules: async () => ({ rules: (await client.rules()).length }),
  wait_hold: async (call) => ((await client.waitHold(call.hold_id, options(call))) ? {} : { error: "timeout" }),
  verify_receipt: (call) => void verifyReceipt(call.receipt, call.key),
  verify_record: (call) => void verifyRecord(call.record, call.key, { receipt: call.receipt }),
};

for await (const line of createInterface({ input: stdin })) {
  const [call, streamed] = [JSON.parse(line), []];
  try {
    report((await operations[call.op](call, streamed)) ?? {});
  } catch (error) {
    report({
      error: error instanceof TruncatedError ? undefined : (ERRORS[error.name] ?? error.stack),
      reason: error.reason,
      hold_id: error.holdId,
      request_id: error.requestId,
      ...(error.result && describe(error.result, streamed)),
    });
  }
}
