// What is particular to Node. client/scenarios runs this in the workspace of a real guard.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  chmodSync,
  cpSync,
  createReadStream,
  createWriteStream,
  existsSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { env } from "node:process";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, ExitError, TruncatedError } from "genesisguard";

const guard = new Client(); // never closed: it must not keep the process alive
const sh = (script) => ["sh", "-c", script];
const timeout = 60_000;

test("bytes, large input and check", async () => {
  const input = Buffer.alloc(5_000_000, 0xff);
  assert.ok((await guard.run(sh("cat"), { input })).stdoutBytes.equals(input));
  await assert.rejects(
    guard.run(sh("echo why >&2; exit 2"), { check: true }),
    (e) => e instanceof ExitError && e.result.stderr === "why\n",
  );
});

test("file streams", async () => {
  writeFileSync("in", "é".repeat(300_000));
  const stdout = createWriteStream("out");
  await guard.run(sh("cat"), { stdin: createReadStream("in"), stdout });
  await finished(stdout.end("!"));
  assert.equal(readFileSync("out", "utf8"), `${"é".repeat(300_000)}!`);
});

test("input that never ends is let go", async () => {
  const stdin = new PassThrough();
  await guard.run(sh("true"), { stdin });
  assert.ok(stdin.destroyed);
});

test("a slow reader holds the command back, and one that is destroyed breaks its pipe", { timeout }, async () => {
  const stdout = new PassThrough();
  const running = guard.run(sh("head -c 200000000 /dev/zero && touch done"), { stdout });
  await sleep(500);
  stdout.destroy();
  const { exitCode, record } = await running;
  assert.deepEqual([exitCode, existsSync("done"), record.stdout.bytes < 50e6], [141, false, true]);
});

for (const how of ["abort", "close", "throw"]) {
  test(`${how} ends the command`, { timeout }, async () => {
    const [own, controller, reason] = [new Client(), new AbortController(), new Error("enough")];
    let process;
    const onStart = ({ pid }) => {
      assert.ok(existsSync((process = `/proc/${pid}`)));
      if (how === "throw") throw reason;
      return how === "abort" ? controller.abort(reason) : own.close();
    };
    await assert.rejects(own.run(sh("exec sleep 600"), { signal: controller.signal, onStart }), /enough|closed/);
    while (existsSync(process)) await sleep(10);
  });
}

test("nothing runs under a signal that has aborted", async () => {
  await assert.rejects(guard.run(sh("true"), { signal: AbortSignal.abort(), requestId: "never" }), {
    name: "AbortError",
  });
  await assert.rejects(guard.result("never"), { reason: "request_not_found" });
});

test("a time-out ends a wait without end", async () => {
  await assert.rejects(guard.run(sh("true"), { consequence: "recoverable", waitMs: Infinity, timeoutMs: 200 }), {
    name: "TimeoutError",
  });
});

test("stored output that is short is an error", async () => {
  const run = () => guard.run(sh("head -c 2000000 /dev/zero"), { requestId: "long" });
  assert.equal((await run()).stdout.length, 2_000_000);
  await assert.rejects(run(), TruncatedError);
});

test("calls share a client", async () => {
  const numbers = [...Array(40).keys()];
  assert.deepEqual(await Promise.all(numbers.map(async (n) => (await guard.run(sh(`exit ${n}`))).exitCode)), numbers);
});

test("mistakes are named", async () => {
  await assert.rejects(guard.run("echo hello"), /no shell/);
  await assert.rejects(guard.run(["echo"], { input: "a", stdin: ["b"] }), /not both/);
  await assert.rejects(guard.run(["echo", "\ud800"]), { reason: "malformed_request" });
});

test("identity files", async () => {
  cpSync(env.GENESISGUARD_IDENTITY, "agent", { recursive: true });
  writeFileSync("agent/agent.key", `\ufeff${readFileSync("agent/agent.key", "utf8").replaceAll("\n", "\r\n\r\n")}`);
  await new Client({ identity: "agent" }).run(sh("true"), { check: true });
  assert.throws(() => new Client({ guardKeys: "agent/agent.key" }), /private key; give the public/);
  assert.throws(() => new Client({ guardKeys: `${"A".repeat(43)}=` }), /anyone could sign/);
  chmodSync("agent/agent.key", 0o644);
  assert.throws(() => new Client({ identity: "agent" }), /chmod 600/);
});

test("a socket path needs no escaping", async () => {
  symlinkSync(env.GENESISGUARD_SOCKET, "a b%41?#é");
  await new Client({ socket: "a b%41?#é" }).run(sh("true"), { check: true });
});
