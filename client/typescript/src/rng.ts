import type {
  Distributions,
  IntegerDistributions,
  RealDistributions,
  Scalar,
} from "./generated/distributions.js";
import { checkFlag, checkNames, checkText, isList, nameOf } from "./checks.js";
import { decodeTexts, Engine, findKind, type Input, type Kind, prepare } from "./engine.js";
import { describe, invalid, RandenError } from "./errors.js";

// docs/reference/rng.md freezes these numbers.
const [CHOICE, INTEGER, UNIFORM, NORMAL, EXPONENTIAL, BERNOULLI] = [6, 16, 17, 18, 19, 20];

export interface SampleOptions {
  /** One for each item. */
  weights?: ArrayLike<number>;
  /** Whether an item may be picked again. */
  replace?: boolean;
}

/** An Rng's state in the module, which its children share. The address is 0 once it is freed. */
interface State {
  readonly engine: Engine;
  address: number;
}

function free(state: State): void {
  if (state.address !== 0) state.engine.free(state.address);
  state.address = 0;
}

const dropped = new FinalizationRegistry(free);

function exact(integers: BigInt64Array): number[] {
  const numbers = new Array<number>(integers.length);
  for (let i = 0; i < numbers.length; i++) {
    if (Number.isSafeInteger((numbers[i] = Number(integers[i])))) continue;
    throw new RandenError("out_of_range", "a value is beyond 2^53: draw it with bigints()");
  }
  return numbers;
}

function sizeOf(items: unknown, name = "items"): number {
  if (isList(items)) return items.length;
  throw invalid(`${name} must be an array, not ${describe(items)}`);
}

/**
 * One request's generator. Every call gives new values at once, and goes into its record.
 *
 * A replay needs the same order of calls under each name, so give each concurrent task a child.
 */
export class Rng {
  readonly #state: State;
  readonly #name: number;
  // The state is freed when the root is collected, so each child keeps the root alive.
  readonly #root: Rng;

  private constructor(state: State, name: number, root?: Rng) {
    this.#state = state;
    this.#name = name;
    this.#root = root ?? this;
  }

  /** @internal */
  static open(how: `randen_rng_${"open" | "open_seed" | "replay"}`, ...inputs: Input[]): Rng {
    const engine = Engine.get();
    const state = { engine, address: engine.call(how, ...inputs) };
    const rng = new Rng(state, 0);
    dropped.register(rng, state);
    return rng;
  }

  /** The Rng of the session with this seed and no key, which needs no daemon: for tests. */
  static fromSeed(seed: string | number | bigint): Rng {
    return Rng.open("randen_rng_open_seed", nameOf("seed", seed), "", null);
  }

  /**
   * Gives the values of an exported record again. A draw that differs from the record throws a
   * DivergedError, unless `goOn` is set. Call `finish` at the end.
   */
  static replay(record: string, options: { goOn?: boolean } = {}): Rng {
    checkNames("replay", options, ["goOn"]);
    const goOn = checkFlag("goOn", options.goOn);
    return Rng.open("randen_rng_replay", checkText("record", record), goOn ? 1 : 0);
  }

  /** A named part, which goes on where it last was, whatever other names draw. */
  child(name: string | number | bigint): Rng {
    const text = nameOf("name", name);
    const id = this.#state.engine.call("randen_rng_child", this.#address(), this.#name, text);
    return new Rng(this.#state, id, this.#root);
  }

  /** From `min` to `max`, both included. */
  integer(min: number, max: number): number;
  integer(min: bigint, max: bigint): bigint;
  integer(min: number | bigint, max: number | bigint): number | bigint {
    if (Number.isSafeInteger(min) && Number.isSafeInteger(max)) {
      return this.#integer(INTEGER, 2, min as number, max as number);
    }
    if (typeof min !== typeof max)
      throw invalid("min and max must be both numbers or both bigints");
    return this.bigints("integer", { min, max }, 1)[0];
  }

  /** From `min` up to, but not including, `max`. */
  uniform(min = 0, max = 1): number {
    return this.#real(UNIFORM, 2, min, max);
  }

  normal(mean = 0, stddev = 1): number {
    return this.#real(NORMAL, 2, mean, stddev);
  }

  exponential(rate = 1): number {
    return this.#real(EXPONENTIAL, 1, rate, 0);
  }

  bernoulli(p: number): boolean {
    // The integer 0 has the bits of the real 0.
    return this.#real(BERNOULLI, 1, p, 0) !== 0;
  }

  /** Stands in for Math.random in other libraries. Each call is a `uniform()`. */
  get random(): () => number {
    return () => this.uniform();
  }

  /** One value of any distribution, as in `number("poisson", { mean: 3 })`. */
  number<D extends Scalar>(distribution: D, parameters: Distributions[D]): number {
    if (findKind(distribution)?.parameters.some(({ type }) => type === "vector")) {
      throw invalid(`a value of ${distribution} is a vector: draw it with numbers()`);
    }
    return this.numbers(distribution, parameters, 1)[0];
  }

  /** `count` values. Vectors come as their numbers in turn. An integer beyond 2^53 is an error. */
  numbers<D extends keyof Distributions>(
    distribution: D,
    parameters: Distributions[D],
    count: number,
  ): Float64Array {
    const whole = findKind(distribution)?.result === "integers";
    const buffer = this.#numbers(distribution, whole ? "integers" : "reals", parameters, count);
    return whole ? new Float64Array(exact(new BigInt64Array(buffer))) : new Float64Array(buffer);
  }

  bigints<D extends keyof IntegerDistributions>(
    distribution: D,
    parameters: IntegerDistributions[D],
    count: number,
  ): BigInt64Array {
    return new BigInt64Array(this.#numbers(distribution, "integers", parameters, count));
  }

  singles<D extends keyof RealDistributions>(
    distribution: D,
    parameters: RealDistributions[D],
    count: number,
  ): Float32Array {
    return new Float32Array(this.#numbers(distribution, "singles", parameters, count));
  }

  bytes(size: number): Uint8Array<ArrayBuffer> {
    return this.#draw("bytes", size).slice();
  }

  uuid(): string {
    return this.uuids(1)[0];
  }

  uuids(count: number): string[] {
    return decodeTexts(this.#draw("uuid", count));
  }

  /** By default 32 letters and digits. In a list, each string is one letter. */
  text(length?: number, alphabet?: string | readonly string[]): string {
    return this.texts(1, length, alphabet)[0];
  }

  texts(count: number, length?: number, alphabet?: string | readonly string[]): string[] {
    return decodeTexts(this.#draw(isList(alphabet) ? "symbols" : "text", count, length, alphabet));
  }

  /** The items in a random order, as a new array. The record has only their number. */
  shuffled<T>(items: ArrayLike<T> & object): T[] {
    return this.shuffleIndices(sizeOf(items)).map((index) => items[index]);
  }

  /** `count` of the items, in the order picked. */
  sample<T>(items: ArrayLike<T> & object, count: number, options?: SampleOptions): T[] {
    return this.sampleIndices(sizeOf(items), count, options).map((index) => items[index]);
  }

  choice<T>(items: ArrayLike<T> & object, options?: Pick<SampleOptions, "weights">): T {
    if (options === undefined) return items[this.#integer(CHOICE, 1, sizeOf(items), 0)];
    checkNames("choice", options, ["weights"]);
    return this.sample(items, 1, { ...options, replace: true })[0];
  }

  /** The first `count` of the integers below `size` in a random order. */
  shuffleIndices(size: number, count = size): number[] {
    return this.#indices("shuffle", count, size);
  }

  sampleIndices(population: number, count: number, options: SampleOptions = {}): number[] {
    checkNames("sample", options, ["weights", "replace"]);
    const { weights } = options;
    const kind = checkFlag("replace", options.replace) ? "choice" : "sample";
    if (weights === undefined) return this.#indices(kind, count, population);
    const size = sizeOf(weights, "weights");
    if (size === population) return this.#indices(`weighted_${kind}`, count, weights);
    throw invalid(`there are ${size} weights for ${population} items`);
  }

  // The members below act on the whole Rng, whichever child is asked.

  /** Downstream services get children of this session, never the session itself. */
  get token(): string {
    return this.#state.engine.text("randen_rng_token", this.#address());
  }

  /** One line for a log, with the draws so far. It is as safe there as the token is. */
  get record(): string {
    return this.#state.engine.text("randen_rng_record", this.#address(), 0);
  }

  /** The record with the Rng's key. It is a secret, which replays this Rng and no other. */
  exportRecord(): string {
    return this.#state.engine.text("randen_rng_record", this.#address(), 1);
  }

  /** A hash of the key, to publish before a draw. The exported record proves the draw against it. */
  get commitment(): string {
    return this.#state.engine.text("randen_rng_commitment", this.#address());
  }

  /** Ends a replay: throws a DivergedError if a draw diverged, or if recorded draws remain. */
  finish(): void {
    this.#state.engine.call("randen_rng_finish", this.#address());
  }

  /** Wipes and frees the whole Rng with all its children, which the garbage collector would do later. */
  close(): void {
    free(this.#state);
  }

  #address(): number {
    const { engine, address } = this.#state;
    if (address !== 0 && !engine.failure) return address;
    throw engine.failure ?? new RandenError("failed_precondition", "this Rng is closed");
  }

  #integer(kind: number, size: number, a: number, b: number): number {
    return this.#state.engine.drawInteger(this.#address(), this.#name, kind, size, a, b);
  }

  #real(kind: number, size: number, a: unknown, b: unknown): number {
    if (typeof a !== "number" || typeof b !== "number") {
      throw invalid(`an argument must be a number, not ${describe(typeof a === "number" ? b : a)}`);
    }
    return this.#state.engine.drawReal(this.#address(), this.#name, kind, size, a, b);
  }

  #draw(name: string, count: number, ...given: unknown[]): Uint8Array {
    if (typeof count !== "number" || count !== count >>> 0) {
      throw invalid(`the count must be a whole number below 2^32, not ${describe(count)}`);
    }
    const { id, parameters } = findKind(name) as Kind;
    const values = parameters.map((parameter, i) => prepare(parameter, given[i]));
    return this.#state.engine.draw(this.#address(), this.#name, id, count, values);
  }

  #indices(kind: string, count: number, argument: unknown): number[] {
    const { buffer, byteOffset, length } = this.#draw(kind, count, argument);
    return exact(new BigInt64Array(buffer, byteOffset, length / 8));
  }

  #numbers(name: string, result: Kind["result"], given: object, count: number): ArrayBuffer {
    const key = result === "singles" ? `${name} single` : name;
    const kind = findKind(key);
    if (kind?.result !== result || kind.id < INTEGER) {
      throw invalid(`${JSON.stringify(name)} is not a distribution of ${result}`);
    }
    const names = kind.parameters.map((parameter) => parameter.name);
    checkNames(name, given, names);
    const values = names.map((parameter) => (given as Record<string, unknown>)[parameter]);
    return this.#draw(key, count, ...values).slice().buffer;
  }
}
