import { Code, ConnectError, createClient, type Transport } from "@connectrpc/connect";
import { openTransport } from "#transport";
import { checkDuration, checkNames, checkText } from "./checks.js";
import { Engine } from "./engine.js";
import { invalid } from "./errors.js";
import { RandomService } from "./generated/randen/v1/random_pb.js";
import { rethrow, type Stub, withKey } from "./keys.js";
import { withRetries } from "./retries.js";
import { Rng } from "./rng.js";
import { Rngs, type RngsOptions } from "./rngs.js";
import { Session } from "./session.js";

/** Paths of PEM files. With no `ca`, Node's own authorities are trusted. */
export interface TlsFiles {
  ca?: string;
  cert?: string;
  key?: string;
  /** The name in the daemon's certificate, if that is not the address's. */
  serverName?: string;
}

export interface ClientOptions {
  tls?: TlsFiles;
  /** Bounds each call with its retries. The default is 30 s. */
  timeoutMs?: number;
}

/** A connection to a daemon. Make one with `connect`, and share it. */
export class Client {
  /** The generated stub, for bulk draws. Its unary calls are retried. */
  readonly stub: Stub;
  readonly #transport: Transport & { close(): void };
  readonly #closed = new AbortController();

  /** @internal */
  constructor(address: string, options: ClientOptions) {
    checkNames("connect", options, ["tls", "timeoutMs"]);
    if (options.tls !== undefined)
      checkNames("tls", options.tls, ["ca", "cert", "key", "serverName"]);
    const timeoutMs = checkDuration("timeoutMs", options.timeoutMs ?? 30_000, 1);
    this.#transport = openTransport(checkText("address", address), options.tls);
    const retrying = withRetries(this.#transport, timeoutMs, this.#closed.signal);
    this.stub = createClient(RandomService, retrying);
  }

  /** Starts a source of Rngs. Make one for the life of the process. */
  rngs(options: RngsOptions = {}): Rngs {
    return new Rngs(createClient(RandomService, this.#transport), options, this.#closed.signal);
  }

  /** A session with a new seed, and the daemon's current key if it has one. */
  async openSession(): Promise<Session> {
    return Session.fromToken((await this.stub.openSession({}).catch(rethrow)).token);
  }

  /** The Rng of a session, which starts from its first value each time. */
  async rng(session: Session): Promise<Rng> {
    if (!(session instanceof Session)) throw invalid("rng takes a Session: see Session.fromToken");
    return withKey(this.stub, session, (key) => Rng.open("randen_rng_open", session.token, key));
  }

  /** Adds its Rng's key to a logged record. The result is a secret, which replays with no daemon. */
  async exportRecord(record: string): Promise<string> {
    const token = Engine.get().text("randen_record_token", checkText("record", record));
    return withKey(this.stub, Session.fromToken(token), (key) =>
      Engine.get().text("randen_record_export", record, key),
    );
  }

  /** Closes the connection and the sources of Rngs. */
  close(): void {
    this.#closed.abort(new ConnectError("this client is closed", Code.FailedPrecondition));
    this.#transport.close();
  }
}
