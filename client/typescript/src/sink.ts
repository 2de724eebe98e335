import { createHash } from "node:crypto";
import type { Writable } from "node:stream";

import type { Output } from "./command.js";
import type { OutputDigest } from "./records.js";

/** The least of a stream that the guard keeps, for a reply that was lost. */
const STORED_BYTES = 64 << 10;
const READER_GONE = ["EPIPE", "ECONNRESET", "ERR_STREAM_DESTROYED", "ERR_STREAM_WRITE_AFTER_END"];

/** Takes one stream of a command's output, and digests all that arrives. */
export class Sink {
  readonly #kept: Buffer[] = [];
  readonly #hash = createHash("sha256");
  #received = 0;
  #broken = false;

  constructor(private readonly target: Output = (chunk) => this.#kept.push(chunk)) {}

  /** Resolves to false once, when the reader has gone. */
  async deliver(data: Uint8Array): Promise<boolean> {
    this.#hash.update(data);
    this.#received += data.length;
    if (this.#broken || data.length === 0) return true;
    const chunk = Buffer.from(data.buffer, data.byteOffset, data.length);
    try {
      await (typeof this.target === "function" ? this.target(chunk) : write(this.target, chunk));
    } catch (error) {
      if (!READER_GONE.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "")) throw error;
      this.#broken = true;
    }
    return !this.#broken;
  }

  /**
   * Takes what a reply holds beyond what was streamed, and compares the whole with the record.
   * A stored result may hold only the beginning of the output, which no digest covers.
   */
  async finish(
    inReply: Uint8Array,
    recorded: OutputDigest,
    replayed: boolean,
  ): Promise<{ bytes: Buffer; truncated: boolean; agrees: boolean }> {
    await this.deliver(inReply.subarray(this.#received));
    const bytes = Buffer.concat(this.#kept);
    if (replayed && this.#received !== recorded.bytes) {
      const isBeginning = STORED_BYTES <= this.#received && this.#received < recorded.bytes;
      return { bytes, truncated: true, agrees: isBeginning || !recorded.sha256 };
    }
    const neverRecorded = !recorded.sha256 && this.#received === 0;
    return {
      bytes,
      truncated: this.#broken || recorded.truncated,
      agrees: neverRecorded || this.#hash.digest("hex") === recorded.sha256,
    };
  }
}

function write(stream: Writable, chunk: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    // A stream that is destroyed while it waits for its reader never calls back.
    const closed = (): void => {
      reject(stream.errored ?? Object.assign(new Error("the stream was closed"), { code: "EPIPE" }));
    };
    stream.once("close", closed).write(chunk, (error) => {
      stream.off("close", closed);
      if (!error) {
        resolve();
        return;
      }
      stream.once("error", reject); // the event follows, and would end the process if nobody listened
      reject(error);
    });
  });
}
