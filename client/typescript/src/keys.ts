// Asks a daemon for the keys of Rngs, and checks its replies.
import { type Client, Code, ConnectError } from "@connectrpc/connect";
import { Engine } from "./engine.js";
import { errorOf, RandenError } from "./errors.js";
import {
  type GetBytesResponse,
  Mode,
  type RandomService,
} from "./generated/randen/v1/random_pb.js";
import { isOutage } from "./retries.js";
import { Session } from "./session.js";

export type Stub = Client<typeof RandomService>;

const [KEY_BYTES, SEED_LETTERS] = [32, 32];

/** What some new Rngs are made of. */
export interface KeyBatch {
  keyId: string;
  unused: { seed: string; key: Uint8Array }[];
}

export function rethrow(cause: unknown): never {
  const error = ConnectError.from(cause);
  throw errorOf(isOutage(error) ? Code.Unavailable : error.code, error.rawMessage, { cause });
}

// A request whose session was lost on the way still succeeds, in another mode.
function keyIn(reply: GetBytesResponse | undefined, keyId: string): Uint8Array {
  const mode = keyId ? Mode.KEYED : Mode.SEEDED;
  if (reply?.mode === mode && reply.data.length === KEY_BYTES) return reply.data;
  throw new RandenError("data_loss", `the reply is not ${KEY_BYTES} bytes in mode ${Mode[mode]}`);
}

/** Lends `use` the key of a session's Rng, or null if the module can work that out by itself. */
export async function withKey<T>(
  stub: Stub,
  session: Session,
  use: (key: Uint8Array | null) => T,
): Promise<T> {
  if (!session.keyId) return use(null);
  const token = Engine.get().text("randen_token_of_rng_key", session.token);
  const { message } = Session.fromToken(token);
  const reply = await stub.getBytes({ session: message, size: String(KEY_BYTES) }).catch(rethrow);
  try {
    return use(keyIn(reply, session.keyId));
  } finally {
    reply.data.fill(0);
  }
}

/** Each batch opens a session, and so takes up the daemon's current key. */
export async function fetchBatch(stub: Stub, count: number, needsKey: boolean): Promise<KeyBatch> {
  const options = { timeoutMs: 5000 };
  const { session } = await stub.openSession({}, options).catch(rethrow);
  if (session?.root.case !== "seed") throw new RandenError("data_loss", "the reply has no seed");
  const { keyId } = session;
  if (needsKey && !keyId) {
    const problem =
      "the daemon had a key and now has none, so new records would not be safe to log";
    throw new RandenError("failed_precondition", problem);
  }
  const letters = Engine.get().text("randen_rng_seeds", session.root.value, count);
  const seedOf = (i: number) => letters.slice(i * SEED_LETTERS, (i + 1) * SEED_LETTERS);
  const draws = Array.from({ length: count }, (_, i) => {
    const root = { case: "seed", value: seedOf(i) } as const;
    const value = { session: { root, keyId, path: ["randen.rng"] }, size: String(KEY_BYTES) };
    return { request: { case: "getBytes", value } as const };
  });
  const { results } = await stub.batch({ draws }, options).catch(rethrow);
  if (results.length !== count) throw new RandenError("data_loss", "the reply has the wrong size");
  const unused = results.map(({ response }, i) => {
    if (response.case === "error") throw errorOf(response.value.code, response.value.message);
    const key = keyIn(response.case === "getBytes" ? response.value : undefined, keyId);
    return { seed: seedOf(i), key };
  });
  return { keyId, unused };
}
