import { checkDuration, checkNames } from "./checks.js";
import { type ErrorCode, RandenError } from "./errors.js";
import { fetchBatch, KEY_BYTES, type KeyBatch, SEED_LETTERS, type Stub } from "./keys.js";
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

// The steady clock stops while a machine sleeps, and the other can be set back. A key is as old as either says.
interface Stocked extends KeyBatch {
  askedAt: [steady: number, wall: number];
  used: number;
}

const ageOf = ({ askedAt }: Stocked) =>
  Math.max(performance.now() - askedAt[0], Date.now() - askedAt[1]);
const unusedIn = ({ keys, used }: Stocked) => keys.length / KEY_BYTES - used;

/** An endless source with a new Rng for each request. It fetches their keys ahead. */
export class Rngs {
  readonly #stub: Stub;
  readonly #maxAgeMs: number;
  readonly #timeoutMs: number;
  // The oldest is first, and none is empty.
  readonly #batches: Stocked[] = [];
  readonly #waiting = new Set<() => void>();
  #takenThisSecond = 0;
  #takenLastSecond = 0;
  #secondStart = 0;
  #lastError?: RandenError;
  #wake?: () => void;
  #closed = false;

  /** @internal */
  constructor(stub: Stub, options: RngsOptions) {
    checkNames("rngs", options, ["maxAgeMs", "timeoutMs"]);
    this.#stub = stub;
    this.#maxAgeMs = checkDuration("maxAgeMs", options.maxAgeMs ?? 60_000, 1000);
    this.#timeoutMs = checkDuration("timeoutMs", options.timeoutMs ?? 5000, 0);
    void this.#keepFull();
  }

  /** Waits only if no key is in hand, and then fails with the cause if none arrives in time. */
  async next(): Promise<Rng> {
    for (let deadline; !this.#dropExpired();) {
      if (this.#closed) throw new RandenError("failed_precondition", "this source is closed");
      const left = (deadline ??= performance.now() + this.#timeoutMs) - performance.now();
      const { code = "deadline_exceeded", message = "the daemon is too slow" } =
        this.#lastError ?? {};
      if (left <= 0 || REFUSALS.includes(code)) {
        throw new RandenError(
          code,
          `no key for an Rng is in hand, and none could be fetched: ${message}`,
        );
      }
      await this.#nextFetch(left);
    }
    const batch = this.#batches[0];
    const index = batch.used++;
    if (unusedIn(batch) === 0) this.#batches.shift();
    // The fetcher also looks once a second, which is enough at a low rate.
    if (++this.#takenThisSecond % (LEAST_IN_STOCK / 4) === 0) this.#wake?.();
    const seed = batch.seeds.slice(index * SEED_LETTERS, (index + 1) * SEED_LETTERS);
    const key = batch.keys.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES);
    try {
      return Rng.open("randen_rng_open_seed", seed, batch.keyId, key);
    } finally {
      key.fill(0);
    }
  }

  /** Stops fetching, and wipes the keys in hand. The Rngs that it gave go on working. */
  close(): void {
    this.#closed = true;
    this.#dropExpired();
    this.#wake?.();
    for (const resume of this.#waiting) resume();
  }

  /** Returns whether a key is left. */
  #dropExpired(): boolean {
    while (this.#batches.length > 0) {
      if (!this.#closed && ageOf(this.#batches[0]) < this.#maxAgeMs) return true;
      this.#batches.shift()?.keys.fill(0);
    }
    return false;
  }

  #nextFetch(mostMs: number): Promise<void> {
    this.#wake?.();
    return new Promise((resolve) => {
      const resume = () => {
        clearTimeout(timer);
        this.#waiting.delete(resume);
        resolve();
      };
      const timer = setTimeout(resume, mostMs);
      this.#waiting.add(resume);
    });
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
    const missing = young.reduce((rest, batch) => rest - unusedIn(batch), target);
    return missing < Math.min(target / 4, MOST_IN_BATCH) ? 0 : Math.min(missing, MOST_IN_BATCH);
  }

  #sleep(ms: number, wakeable: boolean): Promise<void> {
    return new Promise((resolve) => {
      // An idle source doesn't keep Node running.
      const timer = setTimeout(resolve, ms) as Partial<NodeJS.Timeout>;
      timer.unref?.();
      this.#wake = wakeable ? resolve : undefined;
    });
  }

  async #keepFull(): Promise<void> {
    for (let pause = FIRST_PAUSE_MS, needsKey = false; !this.#closed;) {
      this.#dropExpired();
      const count = this.#shortfall();
      if (count === 0) {
        await this.#sleep(Math.min(this.#maxAgeMs / 8, LONGEST_PAUSE_MS), true);
        continue;
      }
      try {
        const askedAt: Stocked["askedAt"] = [performance.now(), Date.now()];
        const batch = await fetchBatch(this.#stub, count, needsKey);
        this.#batches.push({ ...batch, askedAt, used: 0 });
        [needsKey, pause, this.#lastError] = [batch.keyId !== "", FIRST_PAUSE_MS, undefined];
      } catch (error) {
        this.#lastError =
          error instanceof RandenError ? error : new RandenError("unknown", String(error));
      }
      for (const resume of this.#waiting) resume();
      if (this.#lastError) {
        await this.#sleep(pause * (1 - Math.random() / 2), false);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
      }
    }
    this.#dropExpired();
  }
}
