import { resolve } from "node:path";
import type { Writable } from "node:stream";

import { create } from "@bufbuild/protobuf";

import { type HeldError, RefusedError } from "./errors.js";
import { MAX_CALL_BYTES } from "./identity.js";
import { type Command, CommandSchema } from "./v1/mediate_pb.js";

export const CHUNK = 64 << 10;
const MAX_SIGNED_INPUT = 3 << 20; // leaves room in a call for all else

export type Source = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** A stream, which is not ended, or a function, which is awaited. Either can slow the command down. */
export type Output = Writable | ((chunk: Buffer) => unknown);

/** What bears on a verdict. */
export interface CommandOptions {
  /** Defaults to the working directory. */
  cwd?: string;
  /** The whole of standard input. A rule that takes none refuses it. */
  input?: string | Uint8Array;
  /** Defaults to that of the rule that matches. */
  capability?: string;
  /** Variables to pass on from the guard's environment. */
  envNames?: readonly string[];
  /** Raises the command's consequence. */
  consequence?: "recoverable" | "irreversible";
  /** Ends the call, and its command. */
  signal?: AbortSignal;
}

export interface RunOptions extends CommandOptions {
  /** Streamed in place of input, and left unread if the rule takes none. An approval needs it whole first. */
  stdin?: Source;
  /** Gets output as it comes. Without it, the result holds the output. */
  stdout?: Output;
  stderr?: Output;
  /** Rejects with ExitError unless the exit code is 0. */
  check?: boolean;
  /** Ends the command, and rejects with a DOMException named TimeoutError. */
  timeoutMs?: number;
  /** How long to wait for an admin if the command is held, also while the guard restarts. */
  waitMs?: number;
  /** Defaults to a fresh one. An id that has run gets its stored result. */
  requestId?: string;
  onStart?: (command: RunningCommand) => unknown;
  /** Called when a wait for an admin begins. */
  onHold?: (held: HeldError) => unknown;
}

export const SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGKILL", "SIGUSR1", "SIGUSR2", "SIGPIPE", "SIGTERM"] as const;

export interface RunningCommand {
  pid: number;
  /** Signals the command's process group, by default with SIGTERM. Once the command has ended, this does nothing. */
  kill(signal?: (typeof SIGNALS)[number]): void;
}

export function commandOf(argv: readonly string[], options: CommandOptions): Command {
  if (typeof argv === "string")
    throw new TypeError("argv is an array of the program and its arguments, since no shell reads it");
  const directory = resolve(options.cwd ?? "");
  if ([...argv, directory].some((text) => /\p{Surrogate}/u.test(text))) {
    throw new RefusedError(
      "malformed_request",
      "an argument or the directory is not Unicode; pass such data as input or in a file",
    );
  }
  const { capability, consequence, envNames = [], input } = options;
  const stdin = typeof input === "string" ? Buffer.from(input) : input;
  return create(CommandSchema, { argv: [...argv], directory, capability, consequence, envNames: [...envNames], stdin });
}

/** Returns the input to stream, and says in the command whether any follows. */
export function sourceOf(command: Command, { stdin, input }: RunOptions): Source | undefined {
  if (stdin !== undefined && input !== undefined) throw new TypeError("stdin and input may not both be used");
  if (command.stdin.length > MAX_SIGNED_INPUT) [stdin, command.stdin] = [[command.stdin], new Uint8Array()];
  command.stdinFollows = stdin !== undefined;
  return stdin;
}

/** Yields the input in pieces that are never empty, and fit a message. They are copies: a source may reuse its buffer. */
export async function* chunks(source: Source): AsyncGenerator<Uint8Array> {
  for await (const piece of source) {
    const data = Buffer.from(piece);
    for (let start = 0; start < data.length; start += CHUNK) yield data.subarray(start, start + CHUNK);
  }
}

/** Stops once the input is too large for a call. */
export async function readAll(source: Source): Promise<Uint8Array> {
  const pieces = [];
  let size = 0;
  for await (const chunk of chunks(source)) {
    pieces.push(chunk);
    if ((size += chunk.length) > MAX_CALL_BYTES) break;
  }
  return Buffer.concat(pieces);
}
