// Moves values into and out of the WebAssembly module, whose interface is core/rng/c_api.h.
import { checkInteger, checkReal, checkText, isList } from "./checks.js";
import { DivergedError, errorOf, invalid, RandenError } from "./errors.js";
import { MODULE_BASE64 } from "./generated/module.js";

type Export = (...values: (number | bigint)[]) => number;
type Exports = Record<`randen_${string}` | "_initialize", Export> & { memory: WebAssembly.Memory };

/** Text goes to the module as its address and size, a key as its address, and null as none. */
export type Input = string | Uint8Array | null | number | bigint;

interface Parameter {
  name: string;
  type: "integer" | "real" | "vector" | "text";
}

/** A checked argument of a draw. Undefined stands for the parameter's default. */
type Argument = undefined | number | bigint | Uint8Array | BigInt64Array | Float64Array;

export interface Kind {
  id: number;
  name: string;
  result: "bytes" | "integers" | "reals" | "singles" | "texts";
  parameters: Parameter[];
}

const DIVERGED = 10;
const [DEFAULT, INTEGER, REAL, INTEGERS, REALS, TEXT] = [0, 1, 2, 3, 4, 5];
const [ARGUMENT_BYTES, MOST_ARGUMENTS, SCRATCH_BYTES] = [16, 5, 8192];
const TEXT_END = 255;
// An instance can't shrink, or pass 2 GiB. So a large one gets no new Rngs, and is collected
// once its last Rng has been.
const RETIRING_BYTES = 2 ** 28;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
let compiled: WebAssembly.Module | undefined;
let current: Engine | undefined;
let kinds: Map<string, Kind> | undefined;

function compile(): WebAssembly.Module {
  const text = atob(MODULE_BASE64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new WebAssembly.Module(bytes);
}

/** Checks an argument and copies it, so that none of the caller's code runs during a draw. */
export function prepare({ name, type }: Parameter, value: unknown): Argument {
  if (value === undefined) return value;
  if (type === "text") {
    if (!isList(value)) return encoder.encode(checkText(name, value));
    const symbols = Array.from(value, (symbol) => encoder.encode(checkText(name, symbol)));
    return Uint8Array.from(symbols.flatMap((symbol) => [...symbol, TEXT_END]));
  }
  const check = type === "integer" ? checkInteger : checkReal;
  if (!isList(value)) return check(name, value);
  const array = new (type === "integer" ? BigInt64Array : Float64Array)(value.length);
  for (let i = 0; i < array.length; i++) array[i] = check(name, value[i]);
  return array;
}

/** The kind of draw with this name. A kind's 32-bit twin is "NAME single". */
export function findKind(name: string): Kind | undefined {
  kinds ??= new Map(
    (JSON.parse(Engine.get().text("randen_rng_kinds")) as Kind[]).map((kind) => [
      kind.result === "singles" ? `${kind.name} single` : kind.name,
      kind,
    ]),
  );
  return kinds.get(name);
}

/** One instance of the module. Each thread has its own. */
export class Engine {
  readonly exports = new WebAssembly.Instance((compiled ??= compile())).exports as Exports;
  /** Set once the module has stopped in the middle of a call, after which it can't be trusted. */
  failure?: RandenError;
  readonly #result: number;
  readonly #arguments: number;
  readonly #scratch: number;
  #scratchUsed = 0;
  #large: [address: number, size: number][] = [];
  #bytes = new Uint8Array();
  #view!: DataView;

  static get(): Engine {
    if (!current || current.failure || current.#bytes.length > RETIRING_BYTES)
      current = new Engine();
    return current;
  }

  private constructor() {
    this.exports._initialize();
    this.#result = this.exports.randen_alloc(16);
    this.#arguments = this.exports.randen_alloc(MOST_ARGUMENTS * ARGUMENT_BYTES);
    this.#scratch = this.exports.randen_alloc(SCRATCH_BYTES);
    this.#refresh();
  }

  /** Calls an export that takes a result as its last argument, and throws the result's error. */
  call(name: `randen_${string}`, ...inputs: Input[]): number {
    const values: (number | bigint)[] = [];
    for (const input of inputs) {
      if (typeof input === "string") this.#putText(input, values);
      else values.push(input instanceof Uint8Array ? this.#put(input) : (input ?? 0));
    }
    const returned = this.#run(name, ...values, this.#result);
    this.#finish();
    return returned;
  }

  text(name: `randen_${string}`, ...inputs: Input[]): string {
    this.call(name, ...inputs);
    return decoder.decode(this.#data());
  }

  free(rng: number): void {
    if (!this.failure) this.#run("randen_rng_free", rng, this.#result);
  }

  /** Draws, and returns a view of the result that lasts until the next call. */
  draw(rng: number, name: number, kind: number, count: number, values: Argument[]): Uint8Array {
    values.forEach((value, i) => {
      if (value === undefined) this.#argument(i, DEFAULT);
      else if (typeof value === "number")
        this.#view.setFloat64(this.#argument(i, REAL), value, true);
      else if (typeof value === "bigint")
        this.#view.setBigInt64(this.#argument(i, INTEGER), value, true);
      else {
        const address = this.#put(new Uint8Array(value.buffer));
        const type =
          value instanceof Uint8Array ? TEXT : value instanceof Float64Array ? REALS : INTEGERS;
        this.#view.setUint32(this.#argument(i, type, value.length), address, true);
      }
    });
    this.#draw(rng, name, kind, count, values.length);
    return this.#data();
  }

  /** The quick way to one integer, for arguments that are safe integers. It needs no bigint. */
  drawInteger(rng: number, name: number, kind: number, size: number, a: number, b: number): number {
    for (let i = 0; i < size; i++) {
      const address = this.#argument(i, INTEGER);
      const value = i === 0 ? a : b;
      this.#view.setInt32(address, value | 0, true);
      this.#view.setInt32(address + 4, Math.floor(value / 2 ** 32), true);
    }
    const result = this.#draw(rng, name, kind, 1, size);
    return this.#view.getInt32(result + 4, true) * 2 ** 32 + this.#view.getUint32(result, true);
  }

  /** The quick way to one value from one or two reals. It returns the value's eight bytes as a real. */
  drawReal(rng: number, name: number, kind: number, size: number, a: number, b: number): number {
    this.#view.setFloat64(this.#argument(0, REAL), a, true);
    this.#view.setFloat64(this.#argument(1, REAL), b, true);
    const result = this.#draw(rng, name, kind, 1, size);
    return this.#view.getFloat64(result, true);
  }

  #draw(rng: number, name: number, kind: number, count: number, size: number): number {
    try {
      this.exports.randen_rng_draw(rng, name, kind, count, this.#arguments, size, this.#result);
    } catch (error) {
      this.#fail(error);
    }
    this.#refresh();
    this.#finish();
    return this.#view.getUint32(this.#result + 8, true);
  }

  #run(name: `randen_${string}`, ...values: (number | bigint)[]): number {
    try {
      return this.exports[name](...values);
    } catch (error) {
      this.#fail(error);
    } finally {
      this.#refresh();
    }
  }

  #fail(cause: unknown): never {
    new Uint8Array(this.exports.memory.buffer).fill(0);
    const problem = "the Rng's module has failed, perhaps for lack of memory";
    throw (this.failure = new RandenError("internal", problem, { cause }));
  }

  /** Starts an argument, and returns the address of its value. */
  #argument(index: number, type: number, size = 0): number {
    const address = this.#arguments + index * ARGUMENT_BYTES;
    this.#view.setUint32(address, type, true);
    this.#view.setUint32(address + 4, size, true);
    return address + 8;
  }

  #reserve(size: number): number {
    if (this.#scratchUsed + size <= SCRATCH_BYTES) {
      const address = this.#scratch + this.#scratchUsed;
      this.#scratchUsed += (size + 7) & ~7;
      return address;
    }
    if (size > RETIRING_BYTES) {
      this.#release();
      throw invalid(`an argument has ${size} bytes; the limit is 256 MiB`);
    }
    const address = this.#run("randen_alloc", size);
    this.#large.push([address, size]);
    return address;
  }

  #put(bytes: Uint8Array): number {
    const address = this.#reserve(bytes.length);
    this.#bytes.set(bytes, address);
    return address;
  }

  // The encoder takes longer to start than this loop takes for a name or a seed.
  #putText(text: string, values: (number | bigint)[]): void {
    const address = this.#reserve(text.length);
    let bits = 0;
    for (let i = 0; i < text.length; i++) bits |= this.#bytes[address + i] = text.charCodeAt(i);
    const encoded = bits < 128 ? undefined : encoder.encode(text);
    values.push(encoded ? this.#put(encoded) : address, (encoded ?? text).length);
  }

  /** Wipes the call's inputs, which may be keys. */
  #release(): void {
    if (this.#scratchUsed > 0)
      this.#bytes.fill(0, this.#scratch, this.#scratch + this.#scratchUsed);
    this.#scratchUsed = 0;
    for (let block; (block = this.#large.pop());) this.exports.randen_free(...block);
  }

  #finish(): void {
    this.#release();
    const code = this.#view.getInt32(this.#result, true);
    if (code === 0) return;
    const message = decoder.decode(this.#data());
    throw code === DIVERGED ? new DivergedError(message) : errorOf(code, message);
  }

  #data(): Uint8Array {
    const address = this.#view.getUint32(this.#result + 8, true);
    return this.#bytes.subarray(address, address + this.#view.getUint32(this.#result + 4, true));
  }

  // The views are empty once the memory has grown.
  #refresh(): void {
    if (this.#bytes.length > 0) return;
    this.#bytes = new Uint8Array(this.exports.memory.buffer);
    this.#view = new DataView(this.exports.memory.buffer);
  }
}

export function decodeTexts(bytes: Uint8Array): string[] {
  const texts: string[] = [];
  for (let start = 0, end; (end = bytes.indexOf(TEXT_END, start)) >= 0; start = end + 1) {
    texts.push(decoder.decode(bytes.subarray(start, end)));
  }
  return texts;
}
