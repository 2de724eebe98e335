import {
  type DescMessage,
  type DescMethod,
  create,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Client, type ClientDuplexStream, credentials, Metadata, type ServiceError } from "@grpc/grpc-js";

export type Method<In extends DescMessage, Out extends DescMessage> = DescMethod & { input: In; output: Out };

const OPTIONS = {
  "grpc.default_authority": "localhost",
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_retries": 0,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.initial_reconnect_backoff_ms": 20,
  "grpc.max_reconnect_backoff_ms": 250,
  "grpc.max_receive_message_length": 64 << 20,
  "grpc-node.flow_control_window": 1 << 20,
};

export function pathOf(method: DescMethod): string {
  return `/${method.parent.typeName}/${method.name}`;
}

export function isServiceError(error: unknown): error is ServiceError {
  return error instanceof Error && "metadata" in error && error.metadata instanceof Metadata;
}

/** Calls the generated services over grpc-js. */
export class Channel {
  readonly #client: Client;

  constructor(socket: string) {
    this.#client = new Client(`unix:${socket}`, credentials.createInsecure(), OPTIONS);
  }

  unary<In extends DescMessage, Out extends DescMessage>(
    method: Method<In, Out>,
    request: MessageInitShape<In>,
    signal: AbortSignal,
    waitForReady = false,
  ): Promise<MessageShape<Out>> {
    return new Promise((resolve, reject) => {
      const metadata = new Metadata({ waitForReady });
      const call = this.#client.makeUnaryRequest(...wire<In, Out>(method), request, metadata, (error, reply) => {
        signal.removeEventListener("abort", cancel);
        if (reply) resolve(reply);
        else reject(error ?? new Error("the guard sent no reply"));
      });
      const cancel = (): void => {
        call.cancel();
      };
      signal.addEventListener("abort", cancel);
    });
  }

  stream<In extends DescMessage, Out extends DescMessage>(
    method: Method<In, Out>,
  ): ClientDuplexStream<MessageInitShape<In>, MessageShape<Out>> {
    return this.#client.makeBidiStreamRequest(...wire<In, Out>(method));
  }

  close(): void {
    this.#client.close();
  }
}

function wire<In extends DescMessage, Out extends DescMessage>(
  method: Method<In, Out>,
): [string, (request: MessageInitShape<In>) => Buffer, (bytes: Buffer) => MessageShape<Out>] {
  return [
    pathOf(method),
    (request) => Buffer.from(toBinary<In>(method.input, create<In>(method.input, request))),
    (bytes) => fromBinary<Out>(method.output, bytes),
  ];
}
