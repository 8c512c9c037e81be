// JavaScript converts any value without a word, so arguments are checked before they are passed on.
import { describe, invalid } from "./errors.js";

export function checkText(name: string, value: unknown): string {
  if (typeof value !== "string") throw invalid(`${name} must be a string, not ${describe(value)}`);
  // Encoding would turn each lone surrogate into U+FFFD, and so two names into one.
  if (!value.isWellFormed()) throw invalid(`${name} has half of a surrogate pair`);
  return value;
}

export function checkInteger(name: string, value: unknown): bigint {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  throw invalid(`${name} must be a safe integer or a bigint of 64 bits, not ${describe(value)}`);
}

export function checkReal(name: string, value: unknown): number {
  if (typeof value === "number") return value;
  throw invalid(`${name} must be a number, not ${describe(value)}`);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** An integer stands for its decimal text, as in the other clients. */
export function nameOf(name: string, value: unknown): string {
  return typeof value === "bigint" || Number.isSafeInteger(value)
    ? String(value)
    : checkText(name, value);
}

/** Refuses a misspelt option, which would otherwise leave its default in force. */
export function checkNames(of: string, given: unknown, names: string[]): void {
  // The entries of a Map, or the value of a promise, would be overlooked too.
  const isObject = Object.prototype.toString.call(given) === "[object Object]";
  if (isObject && Object.keys(given as object).every((name) => names.includes(name))) return;
  throw invalid(`${of} takes a plain object with no fields but ${names.join(", ")}`);
}

export function checkDuration(name: string, ms: unknown, least: number): number {
  // Timers fire at once beyond this.
  if (typeof ms === "number" && ms >= least && ms < 2 ** 31) return ms;
  throw invalid(`${name} must be from ${least} to 2^31 - 1, not ${describe(ms)}`);
}

export function checkFlag(name: string, value: unknown = false): boolean {
  if (typeof value === "boolean") return value;
  throw invalid(`${name} must be true or false, not ${describe(value)}`);
}
