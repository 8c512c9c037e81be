// gRPC's codes in order, as the Connect protocol spells them.
const CODES = [
  "ok",
  "canceled",
  "unknown",
  "invalid_argument",
  "deadline_exceeded",
  "not_found",
  "already_exists",
  "permission_denied",
  "resource_exhausted",
  "failed_precondition",
  "aborted",
  "out_of_range",
  "unimplemented",
  "internal",
  "unavailable",
  "data_loss",
  "unauthenticated",
] as const;

export type ErrorCode = (typeof CODES)[number];

/** What this package throws. Only the generated stub throws Connect's own errors. */
export class RandenError extends Error {
  override name = "RandenError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause: unknown },
  ) {
    super(message, options);
  }
}

/** A replay's draws differ from its record's. */
export class DivergedError extends RandenError {
  override name = "DivergedError";

  constructor(message: string) {
    super("aborted", message);
  }
}

export function errorOf(code: number, message: string, options?: { cause: unknown }): RandenError {
  return new RandenError(CODES[code] ?? "unknown", message, options);
}

export function invalid(message: string): RandenError {
  return new RandenError("invalid_argument", message);
}

/** Names a value in a message. Text is left out, since it may be a secret. */
export function describe(value: unknown): string {
  if (typeof value === "number" || value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
