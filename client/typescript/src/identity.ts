import { type KeyObject, sign } from "node:crypto";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";

import { create, toBinary } from "@bufbuild/protobuf";
import { timestampNow } from "@bufbuild/protobuf/wkt";

import { IdentityError, messageOf, RefusedError } from "./errors.js";
import { privateKey, readText } from "./keys.js";
import { type Call, CallSchema, type SignedCall, SignedCallSchema } from "./v1/mediate_pb.js";

export const MAX_CALL_BYTES = 4 << 20;

/** An agent's key and its authority: the text of agent.key, token.json and decision.json. */
export interface Credentials {
  key: string;
  token: string;
  decision: string;
}

export type Identity = () => Credentials | Promise<Credentials>;

/** Reads an identity directory, as `genesisguard init` and `genesisguard issue` write it. */
export function readCredentials(directory: string): Credentials {
  const path = join(directory, "agent.key");
  const key = readText(path);
  const { mode, uid } = statSync(path);
  // Kubernetes and systemd hand over a secret as root's file that a group may read.
  if (mode & (uid === 0 ? 0o026 : 0o066)) {
    throw new IdentityError(`other users can read or change the private key ${path}; run \`chmod 600 ${path}\``);
  }
  return { key, token: readText(join(directory, "token.json")), decision: readText(join(directory, "decision.json")) };
}

export class Signer {
  readonly #identity: Identity;
  #last?: { text: string; key: KeyObject }; // importing a key costs more than signing with it

  constructor(identity: string | Identity | undefined = process.env.GENESISGUARD_IDENTITY) {
    if (typeof identity === "function") {
      this.#identity = identity;
    } else if (identity) {
      const directory = resolve(identity);
      readCredentials(directory);
      this.#identity = () => readCredentials(directory);
    } else {
      throw new IdentityError(
        "no identity: set GENESISGUARD_IDENTITY to the directory that holds agent.key, token.json and decision.json",
      );
    }
  }

  /** Completes a call with the present time and credentials. */
  async sign(path: string, call: Call): Promise<SignedCall> {
    const { key, token, decision } = await this.#identity();
    call.agentId = bearerOf(token);
    call.requestedAt = timestampNow();
    if (!/\/(WaitHold|GetResult)$/.test(path)) {
      call.tokenJson = token;
      call.decisionJson = decision;
    }
    const body = toBinary(CallSchema, call);
    if (body.length > MAX_CALL_BYTES) {
      throw new RefusedError(
        "request_too_large",
        "the call is larger than 4 MiB, with its arguments and any input that must be approved; put large data in a file",
      );
    }
    if (this.#last?.text !== key) this.#last = { text: key, key: privateKey(key) };
    const signature = sign(null, Buffer.concat([Buffer.from(`${path}\n`), body]), this.#last.key);
    return create(SignedCallSchema, { body, signature });
  }
}

function bearerOf(token: string): string {
  try {
    const bearer = (JSON.parse(token) as Record<string, unknown>).bearer_sovereign_id;
    if (typeof bearer !== "string") throw new Error("it has no bearer_sovereign_id");
    return bearer;
  } catch (error) {
    throw new IdentityError(`the token cannot be read (${messageOf(error)}); \`genesisguard issue\` writes one`);
  }
}
