import type { Client, ClientOptions } from "./client.js";

export type { Client, ClientOptions, TlsFiles } from "./client.js";
export type {
  Distributions,
  IntegerDistributions,
  RealDistributions,
} from "./generated/distributions.js";
export { DivergedError, type ErrorCode, RandenError } from "./errors.js";
export { Rng, type SampleOptions } from "./rng.js";
export type { Rngs, RngsOptions } from "./rngs.js";
export { Session } from "./session.js";

/**
 * Makes a client for "unix:PATH" or "HOST:PORT", or for the URL of the daemon's HTTP API. It loads
 * the RPC libraries, which tests and replays do without, and connects at its first call.
 */
export async function connect(address: string, options: ClientOptions = {}): Promise<Client> {
  return new (await import("./client.js")).Client(address, options);
}
