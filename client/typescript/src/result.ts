import type { KeyObject } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { within } from "./abort.js";
import { HeldError, messageOf, RefusedError, UnverifiedError } from "./errors.js";
import { type Evidence, verifyBoth } from "./evidence.js";
import { type Keys, publicKey, publicKeys } from "./keys.js";
import type { Link } from "./link.js";
import type { Sink } from "./sink.js";
import { type Call, type Result as Reply, Status } from "./v1/mediate_pb.js";
import { VerifyService } from "./v1/verify_pb.js";

/** A command that was admitted. Its evidence has been verified. */
export interface Result extends Evidence {
  /** Minus the number of the signal, if one ended it. */
  exitCode: number;
  /** As UTF-8, unless it went to a stream or function. */
  readonly stdout: string;
  readonly stderr: string;
  stdoutBytes: Buffer;
  stderrBytes: Buffer;
  /** The command wrote more than the caller has been given. */
  stdoutTruncated: boolean;
  stderrTruncated: boolean;
  recordJson: string;
  receiptJson: string;
  /** It had run before this reply was asked for. */
  replayed: boolean;
}

/** Turns a reply into a result or an error, and believes only what is signed. */
export class Acceptor {
  #keys: KeyObject[];

  constructor(
    private readonly link: Link,
    private readonly pinned?: Keys,
  ) {
    this.#keys = publicKeys(pinned ?? []);
  }

  /** Asks for the keys before the first command: a guard that is stopping leaves after its last reply. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.#keys.length === 0 && this.pinned === undefined)
      await this.#fetchKeys(false, signal).catch(() => undefined);
    signal.throwIfAborted();
  }

  async accept(call: Call, reply: Reply, sinks: { stdout: Sink; stderr: Sink }): Promise<Result> {
    const ran = reply.status === Status.RAN;
    if (reply.status === Status.HELD) throw new HeldError(reply.holdId, reply.detail);
    if (!ran && !reply.recordJson) throw new RefusedError(reply.reason, reply.detail);
    const unverified = (reason: string, detail: string): UnverifiedError =>
      new UnverifiedError(reason, `request ${call.requestId} may have run: ${detail}`);

    const evidence = await this.#verify(reply).catch((error: unknown) => {
      throw error instanceof UnverifiedError
        ? unverified(error.reason, error.detail)
        : unverified("key_unavailable", messageOf(error));
    });
    const mismatch = mismatchWith(call, evidence, ran);
    if (mismatch) throw unverified("reply_mismatch", mismatch);
    const stdout = await sinks.stdout.finish(reply.stdout, evidence.record.stdout, reply.replayed);
    const stderr = await sinks.stderr.finish(reply.stderr, evidence.record.stderr, reply.replayed);
    if (!stdout.agrees || !stderr.agrees)
      throw unverified("reply_mismatch", "the output is not what the record describes");

    const result: Result = {
      exitCode: evidence.record.exit_code ?? -1,
      get stdout() {
        return stdout.bytes.toString();
      },
      get stderr() {
        return stderr.bytes.toString();
      },
      stdoutBytes: stdout.bytes,
      stderrBytes: stderr.bytes,
      stdoutTruncated: stdout.truncated,
      stderrTruncated: stderr.truncated,
      ...evidence,
      recordJson: reply.recordJson,
      receiptJson: reply.receiptJson,
      replayed: reply.replayed,
    };
    if (!ran) throw new RefusedError(reply.reason, reply.detail, result);
    return result;
  }

  /** Asks the guard for its keys again, in case they have been rotated. */
  async #verify({ recordJson, receiptJson }: Reply): Promise<Evidence> {
    try {
      return verifyBoth(recordJson, receiptJson || undefined, this.#keys);
    } catch (error) {
      if (this.pinned !== undefined) throw error;
    }
    await this.#fetchKeys(true);
    return verifyBoth(recordJson, receiptJson || undefined, this.#keys);
  }

  async #fetchKeys(waitForReady: boolean, caller?: AbortSignal): Promise<void> {
    const reply = await within([caller], this.link.patienceMs, (signal) =>
      this.link.channel.unary(VerifyService.method.getPublicKey, {}, signal, waitForReady),
    );
    this.#keys = [reply.publicKey, ...reply.earlierKeys].map(publicKey);
  }
}

function mismatchWith(call: Call, { record, receipt }: Evidence, ran: boolean): string | undefined {
  if (record.request_id !== call.requestId || record.agent_sovereign_id !== call.agentId)
    return "the record is of another request";
  if (call.command && !isDeepStrictEqual(record.argv, call.command.argv)) return "the record is of another command";
  if (ran !== (record.outcome === "exited") || (ran && !receipt))
    return "the record has another outcome than the reply";
  return undefined;
}
