import { checkDuration, checkNames } from "./checks.js";
import { type ErrorCode, RandenError } from "./errors.js";
import { fetchBatch, type KeyBatch, type Stub } from "./keys.js";
import { Rng } from "./rng.js";

export interface RngsOptions {
  /** A key is wiped unused this long after it was asked for. The default is 60 s. */
  maxAgeMs?: number;
  /** How long a request waits when no key is in hand. The default is 5 s. */
  timeoutMs?: number;
}

// The stock lasts this long at the recent rate of requests, within these bounds.
const [SECONDS_IN_STOCK, LEAST_IN_STOCK, MOST_IN_STOCK] = [10, 256, 65536];
const MOST_IN_BATCH = 1024;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [20, 1000];
// Waiting would not help with these.
const REFUSALS: ErrorCode[] = [
  "permission_denied",
  "unauthenticated",
  "failed_precondition",
  "invalid_argument",
  "unimplemented",
  "data_loss",
];

interface Stocked extends KeyBatch {
  askedAt: [steady: number, wall: number];
}

// The steady clock stops while a machine sleeps, and the wall clock can be set back. So both count.
const ageOf = ({ askedAt }: Stocked) =>
  Math.max(performance.now() - askedAt[0], Date.now() - askedAt[1]);

/** Ends after `ms`, or once somebody calls the function that it adds to `wakers`. */
function sleep(ms: number, keepsNodeRunning: boolean, wakers?: Set<() => void>): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      wakers?.delete(wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    if (!keepsNodeRunning) timer.unref?.();
    wakers?.add(wake);
  });
}

const wakeAll = (wakers: Set<() => void>) => wakers.forEach((wake) => wake());

/** An endless source with a new Rng for each request. It fetches their keys ahead. */
export class Rngs {
  readonly #maxAgeMs: number;
  readonly #timeoutMs: number;
  // The oldest is first, and none is empty.
  readonly #batches: Stocked[] = [];
  readonly #waitingRequests = new Set<() => void>();
  readonly #idleFetcher = new Set<() => void>();
  readonly #closed = new AbortController();
  #takenThisSecond = 0;
  #takenLastSecond = 0;
  #secondStart = 0;
  #lastError?: RandenError;

  /** @internal */
  constructor(stub: Stub, options: RngsOptions, clientClosed: AbortSignal) {
    checkNames("rngs", options, ["maxAgeMs", "timeoutMs"]);
    this.#maxAgeMs = checkDuration("maxAgeMs", options.maxAgeMs ?? 60_000, 1000);
    this.#timeoutMs = checkDuration("timeoutMs", options.timeoutMs ?? 5000, 0);
    if (clientClosed.aborted) this.close();
    clientClosed.addEventListener("abort", () => this.close(), { signal: this.#closed.signal });
    void this.#keepFull(stub);
  }

  /** Waits only if no key is in hand, and then fails with the cause if none arrives in time. */
  async next(): Promise<Rng> {
    for (let deadline; !this.#dropExpired();) {
      this.#closed.signal.throwIfAborted();
      const left = (deadline ??= performance.now() + this.#timeoutMs) - performance.now();
      const { code = "deadline_exceeded", message = "the daemon is too slow" } =
        this.#lastError ?? {};
      if (left <= 0 || REFUSALS.includes(code)) {
        const problem = `no key for an Rng is in hand, and none could be fetched: ${message}`;
        throw new RandenError(code, problem);
      }
      wakeAll(this.#idleFetcher);
      await sleep(left, true, this.#waitingRequests);
    }
    const { keyId, unused } = this.#batches[0];
    const { seed, key } = unused.pop()!;
    if (unused.length === 0) this.#batches.shift();
    // The fetcher also looks once a second, which is enough at a low rate.
    if (++this.#takenThisSecond % (LEAST_IN_STOCK / 4) === 0) wakeAll(this.#idleFetcher);
    try {
      return Rng.open("randen_rng_open_seed", seed, keyId, key);
    } finally {
      key.fill(0);
    }
  }

  /** Stops fetching, and wipes the keys in hand. The Rngs that it gave go on working. */
  close(): void {
    this.#closed.abort(new RandenError("failed_precondition", "this source is closed"));
    this.#dropExpired(-Infinity);
    wakeAll(this.#idleFetcher);
    wakeAll(this.#waitingRequests);
  }

  /** Returns whether a key is left. */
  #dropExpired(maxAgeMs = this.#maxAgeMs): boolean {
    while (this.#batches.length > 0 && ageOf(this.#batches[0]) >= maxAgeMs) {
      this.#batches.shift()?.unused.forEach(({ key }) => key.fill(0));
    }
    return this.#batches.length > 0;
  }

  // Keys past half of their life don't count, so that the stock doesn't expire in a later outage.
  #shortfall(): number {
    if (performance.now() - this.#secondStart >= 1000) {
      this.#secondStart = performance.now();
      [this.#takenLastSecond, this.#takenThisSecond] = [this.#takenThisSecond, 0];
    }
    const rate = Math.max(this.#takenLastSecond, this.#takenThisSecond);
    const target = Math.min(Math.max(SECONDS_IN_STOCK * rate, LEAST_IN_STOCK), MOST_IN_STOCK);
    const young = this.#batches.filter((batch) => ageOf(batch) < this.#maxAgeMs / 2);
    const missing = young.reduce((rest, batch) => rest - batch.unused.length, target);
    return missing < Math.min(target / 4, MOST_IN_BATCH) ? 0 : Math.min(missing, MOST_IN_BATCH);
  }

  async #keepFull(stub: Stub): Promise<void> {
    for (let pause = FIRST_PAUSE_MS, needsKey = false; !this.#closed.signal.aborted;) {
      this.#dropExpired();
      const count = this.#shortfall();
      if (count === 0) {
        await sleep(Math.min(this.#maxAgeMs / 8, LONGEST_PAUSE_MS), false, this.#idleFetcher);
        continue;
      }
      try {
        const askedAt: Stocked["askedAt"] = [performance.now(), Date.now()];
        const batch = await fetchBatch(stub, count, needsKey);
        this.#batches.push({ ...batch, askedAt });
        [needsKey, pause, this.#lastError] = [batch.keyId !== "", FIRST_PAUSE_MS, undefined];
      } catch (error) {
        this.#lastError =
          error instanceof RandenError ? error : new RandenError("unknown", String(error));
      }
      wakeAll(this.#waitingRequests);
      if (this.#lastError) {
        await sleep(pause * (1 - Math.random() / 2), false);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
      }
    }
    // A batch may have arrived after the source was closed.
    this.#dropExpired(-Infinity);
  }
}
