import { Readable } from "node:stream";

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ClientDuplexStream } from "@grpc/grpc-js";

import { unlessAborted } from "./abort.js";
import type { Channel } from "./channel.js";
import { CHUNK, chunks, type RunningCommand, type RunOptions, SIGNALS, type Source } from "./command.js";
import { GuardError } from "./errors.js";
import type { Sink } from "./sink.js";
import {
  type ExecuteStreamRequestSchema,
  type ExecuteStreamResponse,
  MediateService,
  type Result,
  type SignedCall,
} from "./v1/mediate_pb.js";

type Request = MessageInitShape<typeof ExecuteStreamRequestSchema>;

const STDIN_AHEAD = 8; // more would make a signal wait behind input that the command has not read

export interface Streams {
  source?: Source;
  stdout: Sink;
  stderr: Sink;
  onStart?: RunOptions["onStart"];
}

/** One attempt at a command. A command starts in at most one of them. */
export class Exchange {
  readonly #stream: ClientDuplexStream<Request, ExecuteStreamResponse>;
  readonly #inputFailed = new AbortController();
  #untaken = 0;
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;
  #wake?: () => void;
  #reading?: Source;
  #ended = false;

  constructor(
    channel: Channel,
    private readonly streams: Streams,
  ) {
    this.#stream = channel.stream(MediateService.method.executeStream);
    this.#stream.on("error", () => undefined); // the cancellation at the end is reported as one
  }

  async run(call: SignedCall, signal: AbortSignal): Promise<Result> {
    this.#send({ case: "call", value: call });
    try {
      return await unlessAborted(unlessAborted(this.#receive(), this.#inputFailed.signal), signal);
    } finally {
      this.#ended = true;
      this.#stream.cancel();
      this.#wake?.();
      if (this.#reading instanceof Readable) this.#reading.destroy(); // a pending read would keep the process alive
    }
  }

  #send(event: Request["event"]): void {
    if (!this.#ended && this.#stream.writable) this.#stream.write({ event });
  }

  async #receive(): Promise<Result> {
    for await (const { event } of this.#stream as AsyncIterable<ExecuteStreamResponse>) {
      if (this.#ended) break;
      switch (event.case) {
        case "result":
          return event.value;
        case "started":
          if (event.value.takesStdin && this.streams.source) void this.#forward(this.streams.source);
          await this.streams.onStart?.(this.#running(event.value.pid));
          break;
        case "stdinTaken":
          this.#untaken--;
          this.#flush();
          this.#wake?.();
          break;
        case "stdout":
        case "stderr":
          if (!(await this.streams[event.case].deliver(event.value)))
            this.#send({ case: `${event.case}Closed`, value: true });
      }
    }
    throw new GuardError("the guard ended the stream without a result");
  }

  #running(pid: number): RunningCommand {
    return {
      pid,
      kill: (signal = "SIGTERM") => {
        if (!SIGNALS.includes(signal))
          throw new TypeError(`the guard does not pass on ${signal}; send one of ${SIGNALS.join(", ")}`);
        this.#send({ case: "signal", value: signal.slice("SIG".length) });
      },
    };
  }

  async #forward(source: Source): Promise<void> {
    this.#reading = source;
    try {
      for await (const chunk of chunks(source)) {
        this.#waiting.push(chunk);
        this.#waitingBytes += chunk.length;
        this.#flush();
        await this.#drain(CHUNK);
        if (this.#ended) return;
      }
      await this.#drain(0);
      this.#send({ case: "stdinEnd", value: true });
    } catch (error) {
      this.#inputFailed.abort(error); // the command must not take this for the end of its input
    }
  }

  /** Small pieces of input that have had to wait go as one message. */
  #flush(): void {
    if (this.#waitingBytes === 0 || this.#untaken >= STDIN_AHEAD) return;
    this.#send({ case: "stdin", value: Buffer.concat(this.#waiting) });
    [this.#waiting, this.#waitingBytes] = [[], 0];
    this.#untaken++;
  }

  async #drain(limit: number): Promise<void> {
    while (this.#waitingBytes > limit && !this.#ended) await new Promise<void>((resolve) => (this.#wake = resolve));
  }
}
