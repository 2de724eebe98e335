import { once } from "node:events";
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { DescMethod } from "@bufbuild/protobuf";
import { status } from "@grpc/grpc-js";

import { Channel, isServiceError, pathOf } from "./channel.js";
import { GuardError, LostError, messageOf, RefusedError, UnreachableError } from "./errors.js";
import type { Signer } from "./identity.js";
import type { Call, SignedCall } from "./v1/mediate_pb.js";

const PAUSE_MS = 50;

function defaultSocket(): string {
  const { GENESISGUARD_SOCKET, XDG_RUNTIME_DIR, XDG_STATE_HOME, HOME } = process.env;
  const base = XDG_RUNTIME_DIR || XDG_STATE_HOME || (HOME ? join(HOME, ".local/state") : "/run");
  return GENESISGUARD_SOCKET || join(base, "genesisguard/guard.sock");
}

/** The connection to a guard. It signs a call, and sends it until it is answered. */
export class Link {
  readonly channel: Channel;
  readonly #socket: string;
  #answeredAt = -Infinity;

  constructor(
    socket: string | undefined,
    private readonly signer: Signer,
    readonly patienceMs: number,
  ) {
    this.#socket = resolve(socket || defaultSocket());
    this.channel = new Channel(this.#socket);
  }

  /** With no guard to begin with, it fails at once, or at notBefore if that is later. */
  async persist<T>(
    method: DescMethod,
    call: Call,
    signal: AbortSignal,
    attempt: (signed: SignedCall) => Promise<T>,
    notBefore = 0,
  ): Promise<T> {
    for (let sent = false, giveUp = 0; ;) {
      signal.throwIfAborted();
      const began = performance.now();
      // gRPC does not tell whether a failed call left the process, so the socket is tried first.
      let fault = began - this.#answeredAt < PAUSE_MS ? undefined : await this.#probe();
      if (fault === undefined) {
        const signed = await this.signer.sign(pathOf(method), call).catch((error: unknown) => {
          throw sent && call.requestId ? new LostError(call.requestId, { cause: error }) : error;
        });
        try {
          signal.throwIfAborted();
          const reply = await attempt(signed);
          this.#answeredAt = performance.now();
          return reply;
        } catch (error) {
          signal.throwIfAborted();
          fault = unavailable(error);
        }
        if (!sent || performance.now() - began > this.patienceMs) giveUp = performance.now() + this.patienceMs;
        sent = true;
      }
      if (performance.now() > Math.max(notBefore, giveUp)) {
        if (sent && call.requestId) throw new LostError(call.requestId);
        throw new UnreachableError(
          `the guard is unreachable (${fault}); start it, or name its socket in GENESISGUARD_SOCKET`,
        );
      }
      await sleep(PAUSE_MS);
    }
  }

  async #probe(): Promise<string | undefined> {
    const probe = connect({ path: this.#socket });
    try {
      await once(probe, "connect");
      return undefined;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "EAGAIN" ? undefined : messageOf(error); // a full backlog
    } finally {
      probe.destroy();
    }
  }
}

/** Throws for anything that another attempt would not cure. */
function unavailable(error: unknown): string {
  if (!isServiceError(error)) throw error;
  if (error.code === status.PERMISSION_DENIED) throw new RefusedError("peer_not_allowed", error.details);
  // Node reports some broken connections as a reset or cancelled stream.
  const broken = error.code === status.INTERNAL && /^(Received RST_STREAM|Write error)/.test(error.details);
  if (broken || error.code === status.CANCELLED || error.code === status.UNAVAILABLE) return error.details;
  throw new GuardError(`the call failed (${status[error.code]}): ${error.details}`, { cause: error });
}
