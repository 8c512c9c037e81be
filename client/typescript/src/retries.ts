import { Code, ConnectError, type Transport } from "@connectrpc/connect";

// The daemon is away or overloaded, or the connection broke.
const PASSING = [
  Code.Unavailable,
  Code.ResourceExhausted,
  Code.Canceled,
  Code.Aborted,
  Code.Internal,
  Code.Unknown,
];

/** Repeats unary calls until their deadline. The daemon keeps no state, so that is always safe. */
export function withRetries(
  transport: Transport,
  timeoutMs: number,
  closed: AbortSignal,
): Transport {
  return {
    stream: transport.stream.bind(transport),
    async unary(method, signal, timeout, ...rest) {
      const deadline = performance.now() + (timeout ?? timeoutMs);
      for (let pause = 5; ; pause = Math.min(2 * pause, 250)) {
        if (closed.aborted)
          throw new ConnectError("this client is closed", Code.FailedPrecondition);
        try {
          const left = Math.max(Math.ceil(deadline - performance.now()), 1);
          return await transport.unary(method, signal, left, ...rest);
        } catch (error) {
          const { code, metadata } = ConnectError.from(error);
          const asked =
            Number(metadata.get("grpc-retry-pushback-ms")) ||
            1000 * Number(metadata.get("retry-after")) ||
            0;
          const wait = Math.max(asked, 0) + pause * (1 + Math.random());
          const late = performance.now() + wait + pause >= deadline;
          if (late || signal?.aborted || !PASSING.includes(code)) throw error;
          await new Promise((resolve) => setTimeout(resolve, wait));
        }
      }
    },
  };
}
