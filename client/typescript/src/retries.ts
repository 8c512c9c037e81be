import { Code, ConnectError, type Transport } from "@connectrpc/connect";

// A connection that breaks, or can't be made, has any of these codes.
const OUTAGES = [Code.Unavailable, Code.Canceled, Code.Aborted, Code.Internal, Code.Unknown];

/** Connect also calls it an internal error when a request can't be encoded, which won't pass. */
export function isOutage({ code, rawMessage }: ConnectError): boolean {
  return OUTAGES.includes(code) && !rawMessage.startsWith("serialize");
}

/** Repeats unary calls until their deadline. The daemon keeps no state, so that is always safe. */
export function withRetries(inner: Transport, timeoutMs: number, closed: AbortSignal): Transport {
  return {
    async stream(...call) {
      closed.throwIfAborted();
      return inner.stream(...call);
    },
    async unary(method, signal, timeout = timeoutMs, ...rest) {
      // In Connect, a timeout of 0 means none.
      const deadline = timeout > 0 ? performance.now() + timeout : Infinity;
      for (let pause = 5; ; pause = Math.min(2 * pause, 250)) {
        closed.throwIfAborted();
        try {
          const left = Math.max(Math.ceil(deadline - performance.now()), 1);
          return await inner.unary(method, signal, timeout > 0 ? left : 0, ...rest);
        } catch (thrown) {
          const error = ConnectError.from(thrown);
          const header = (name: string) => Math.max(Number(error.metadata.get(name)) || 0, 0);
          const asked = header("grpc-retry-pushback-ms") || 1000 * header("retry-after");
          const wait = asked + pause * (1 + Math.random());
          const mayPass = isOutage(error) || error.code === Code.ResourceExhausted;
          const late = performance.now() + wait + pause >= deadline;
          if (!mayPass || late || signal?.aborted) throw error;
          await new Promise((resolve) => setTimeout(resolve, wait));
        }
      }
    },
  };
}
