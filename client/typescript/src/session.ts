import { checkText, nameOf } from "./checks.js";
import { Engine } from "./engine.js";
import { describe, invalid } from "./errors.js";

interface Description {
  token: string;
  kind: Session["kind"];
  key_id: string;
  path: string[];
  draw: string;
}

/** An immutable name for one draw. Printing it shows neither its seed nor its token. */
export class Session {
  readonly kind: "seed" | "keyed" | "secret";
  /** Empty unless the session is keyed. */
  readonly keyId: string;
  readonly path: readonly string[];
  readonly #draw: bigint;
  readonly #token: string;

  private constructor(token: string) {
    const parts = JSON.parse(Engine.get().text("randen_token_describe", token)) as Description;
    this.kind = parts.kind;
    this.keyId = parts.key_id;
    this.path = parts.path;
    this.#draw = BigInt(parts.draw);
    this.#token = parts.token;
  }

  static fromToken(token: string): Session {
    return new Session(checkText("token", token));
  }

  static fromSeed(seed: string | number | bigint, keyId = ""): Session {
    const parts = [nameOf("seed", seed), checkText("keyId", keyId)];
    return new Session(Engine.get().text("randen_token_new", ...parts));
  }

  child(name: string | number | bigint): Session {
    return new Session(Engine.get().text("randen_token_child", this.#token, nameOf("name", name)));
  }

  /** The same session at another draw. */
  at(draw: number | bigint): Session {
    const number = typeof draw === "bigint" || Number.isSafeInteger(draw) ? BigInt(draw) : -1n;
    if (number !== BigInt.asUintN(64, number)) {
      throw invalid(
        `draw must be a safe integer or a bigint, 0 to 2^64 - 1, not ${describe(draw)}`,
      );
    }
    return new Session(Engine.get().text("randen_token_at", this.#token, number));
  }

  get draw(): bigint {
    return this.#draw;
  }

  /** Only a keyed session's token is safe to log. */
  get token(): string {
    return this.#token;
  }

  /** The `session` field of a request to the generated stub. */
  get message(): { root: { case: "token"; value: string } } {
    return { root: { case: "token", value: this.#token } };
  }
}
