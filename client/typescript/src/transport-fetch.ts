// The transport of browsers and of other runtimes that have only fetch.
import type { Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import type { TlsFiles } from "./client.js";
import { invalid } from "./errors.js";

export function openTransport(address: string, tls?: TlsFiles): Transport & { close(): void } {
  if (!/^https?:\/\//i.test(address) || tls) {
    throw invalid("outside Node, the address must be the URL of the HTTP API, with no tls option");
  }
  return { ...createConnectTransport({ baseUrl: address, useBinaryFormat: true }), close() {} };
}
