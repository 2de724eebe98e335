import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";

import { create, type DescMessage, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";

import { unlessAborted, within } from "./abort.js";
import type { Method } from "./channel.js";
import { commandOf, type CommandOptions, readAll, type RunOptions, sourceOf } from "./command.js";
import { ExitError, GuardError, HeldError, RefusedError, TruncatedError } from "./errors.js";
import { Exchange, type Streams } from "./exchange.js";
import { type Identity, Signer } from "./identity.js";
import type { Keys } from "./keys.js";
import { Link } from "./link.js";
import { Acceptor, type Result } from "./result.js";
import { Sink } from "./sink.js";
import { HoldState } from "./v1/hold_pb.js";
import {
  type Call,
  CallSchema,
  MediateService,
  type Result as Reply,
  ResultSchema,
  type Rule,
  type SignedCall,
  Status,
  Verdict,
} from "./v1/mediate_pb.js";

const { executeStream, explain, getResult, listRules, waitHold } = MediateService.method;

export interface ClientOptions {
  /** Defaults to GENESISGUARD_SOCKET. */
  socket?: string;
  /** A directory, by default GENESISGUARD_IDENTITY, or a function that is asked before each call. */
  identity?: string | Identity;
  /** The only keys whose evidence is accepted. Without them, the guard is asked for its own. */
  guardKeys?: Keys;
  /** How long a call that has lost its guard waits for it to come back. Defaults to 5,000. */
  patienceMs?: number;
}

/** What run would do now. */
export interface Explanation {
  verdict: "run" | "hold" | "refuse";
  /** The rule that matches, or else the nearest. */
  rule: string;
  consequence: string;
  reason: string;
  detail: string;
}

/** Calls one guard as one agent. It connects when it is first used, and does not keep the process alive when idle. */
export class Client {
  readonly #link: Link;
  readonly #acceptor: Acceptor;
  readonly #closed = new AbortController();

  constructor({ socket, identity, guardKeys, patienceMs = 5000 }: ClientOptions = {}) {
    this.#link = new Link(socket, new Signer(identity), patienceMs);
    this.#acceptor = new Acceptor(this.#link, guardKeys);
    setMaxListeners(0, this.#closed.signal);
  }

  /** Runs a command to its end. Any exit code is a result. Rejects with RefusedError, or HeldError for a hold. */
  async run(argv: readonly string[], options: RunOptions = {}): Promise<Result> {
    const command = commandOf(argv, options);
    const call = create(CallSchema, { requestId: options.requestId || randomUUID(), command });
    const [stdout, stderr] = [new Sink(options.stdout), new Sink(options.stderr)];
    const streams: Streams = { source: sourceOf(command, options), stdout, stderr, onStart: options.onStart };
    const reply = await within([options.signal, this.#closed.signal], options.timeoutMs, async (signal) => {
      const attempt = async (signed: SignedCall): Promise<Reply> => {
        await this.#acceptor.prepare(signal);
        return new Exchange(this.#link.channel, streams).run(signed, signal);
      };
      for (let waitUntil = 0; ;) {
        const reply = await this.#link.persist(executeStream, call, signal, attempt, waitUntil);
        if (reply.reason === "stdin_not_signed" && streams.source) {
          command.stdin = await unlessAborted(readAll(streams.source), signal);
          [command.stdinFollows, streams.source] = [false, undefined];
          continue;
        }
        if (reply.status !== Status.HELD || !options.waitMs) return reply;
        waitUntil ||= performance.now() + options.waitMs;
        await options.onHold?.(new HeldError(reply.holdId, reply.detail));
        if (!(await this.waitHold(reply.holdId, { signal, timeoutMs: waitUntil - performance.now() }))) return reply;
      }
    });
    const result = await this.#acceptor.accept(call, reply, streams);
    if (result.replayed && (result.stdoutTruncated || result.stderrTruncated)) throw new TruncatedError(result);
    if (options.check && result.exitCode !== 0) throw new ExitError(result);
    return result;
  }

  /** Says what run would do now. It runs, spends and holds nothing. */
  async explain(argv: readonly string[], options: CommandOptions = {}): Promise<Explanation> {
    const call = create(CallSchema, { command: commandOf(argv, options) });
    const { verdict, rule, consequence, reason, detail } = await this.#ask(explain, call, options.signal);
    return {
      verdict: verdict === Verdict.RUN ? "run" : verdict === Verdict.HOLD ? "hold" : "refuse",
      rule,
      consequence,
      reason,
      detail,
    };
  }

  /** Lists the rules that the agent may use. */
  async rules(options: { signal?: AbortSignal } = {}): Promise<Rule[]> {
    const rules: Rule[] = [];
    const call = create(CallSchema);
    do {
      const page = await this.#ask(listRules, call, options.signal);
      if (page.refusal) throw new RefusedError(page.refusal.reason, page.refusal.detail);
      rules.push(...page.rules);
      call.pageToken = page.nextPageToken;
    } while (call.pageToken);
    return rules;
  }

  /** Resolves to true once a hold is approved, or to false after timeoutMs. A denial or expiry is a RefusedError. */
  waitHold(holdId: string, options: { signal?: AbortSignal; timeoutMs?: number } = {}): Promise<boolean> {
    return within([options.signal], options.timeoutMs, async (signal) => {
      try {
        const { refusal, state, detail } = await this.#ask(waitHold, create(CallSchema, { holdId }), signal, Infinity);
        if (refusal) throw new RefusedError(refusal.reason, refusal.detail);
        if (state === HoldState.DENIED) throw new RefusedError("approval_denied", detail);
        if (state === HoldState.EXPIRED)
          throw new RefusedError("hold_expired", `hold ${holdId} has expired; repeat the command to ask again`);
        return true;
      } catch (error) {
        if (signal.aborted && !options.signal?.aborted) return false;
        throw error;
      }
    });
  }

  /** Gives what became of a request of the past day, and waits for it if it is running. */
  async result(requestId: string, options: { signal?: AbortSignal } = {}): Promise<Result> {
    const call = create(CallSchema, { requestId });
    const { result = create(ResultSchema) } = await this.#ask(getResult, call, options.signal);
    return this.#acceptor.accept(call, result, { stdout: new Sink(), stderr: new Sink() });
  }

  /** Ends the client's calls. The guard ends their commands. */
  close(): void {
    this.#closed.abort(new GuardError("the client is closed"));
    this.#link.channel.close();
  }

  #ask<In extends DescMessage, Out extends DescMessage>(
    method: Method<In, Out>,
    call: Call,
    caller?: AbortSignal,
    notBefore?: number,
  ): Promise<MessageShape<Out>> {
    return within([caller, this.#closed.signal], undefined, (signal) =>
      this.#link.persist(
        method,
        call,
        signal,
        (signed) =>
          this.#link.channel.unary<In, Out>(method, { call: signed } as unknown as MessageInitShape<In>, signal),
        notBefore,
      ),
    );
  }
}
