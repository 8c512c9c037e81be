import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { connect, type ConnectionOptions } from "node:tls";
import type { Transport } from "@connectrpc/connect";
import {
  createConnectTransport,
  createGrpcTransport,
  Http2SessionManager,
} from "@connectrpc/connect-node";
import type { TlsFiles } from "./client.js";
import { invalid } from "./errors.js";

const CONNECT_TIMEOUT_MS = 4000;

// Each connection reads the files again, and so takes up renewed certificates.
function secureOptions(tls: TlsFiles): ConnectionOptions {
  const [ca, cert, key] = (["ca", "cert", "key"] as const).map((name) => {
    try {
      return tls[name] === undefined ? undefined : readFileSync(tls[name]);
    } catch (error) {
      // Node's message would quote a key that was given in place of its path.
      const { code } = error as NodeJS.ErrnoException;
      throw invalid(`tls.${name} must be the path of a PEM file: ${code}`);
    }
  });
  return { ca, cert, key, ...(tls.serverName && { servername: tls.serverName }) };
}

function openHttp(baseUrl: string, tls?: TlsFiles): Transport & { close(): void } {
  const secure = /^https/i.test(baseUrl);
  if (tls && !secure) throw invalid("the tls option needs an https:// address");
  const agent = new (secure ? https : http).Agent({ keepAlive: true });
  if (tls) agent.createConnection = (to) => connect({ ...(to as object), ...secureOptions(tls) });
  const transport = createConnectTransport({ baseUrl, httpVersion: "1.1", nodeOptions: { agent } });
  return { ...transport, close: () => agent.destroy() };
}

function parseAddress(address: string): { path: string } | { host: string; port: number } {
  const path = /^unix:(?:\/\/(?=\/))?(.+)/.exec(address)?.[1];
  if (path) return { path };
  const parts = /^(?:\[(.+)\]|([^/:@]+)):(\d+)$/.exec(address);
  if (parts && URL.canParse(`http://${address}`)) {
    return { host: parts[1] ?? parts[2], port: Number(parts[3]) };
  }
  throw invalid("the address must be unix:PATH, HOST:PORT or the URL of the HTTP API");
}

export function openTransport(address: string, tls?: TlsFiles): Transport & { close(): void } {
  if (tls) secureOptions(tls);
  if (/^https?:\/\//i.test(address)) return openHttp(address, tls);
  const to = parseAddress(address);
  const baseUrl = `${tls ? "https" : "http"}://${"path" in to ? "localhost" : address}`;
  const servername = "host" in to && !net.isIP(to.host) ? to.host : undefined;
  function createConnection(): net.Socket {
    const socket = tls
      ? connect({ ...to, servername, ALPNProtocols: ["h2"], ...secureOptions(tls) })
      : net.connect(to);
    // Connect waits for good if a connection ends without an error while a ping is unanswered.
    socket.once("end", () => socket.destroy(new Error(`${address} closed the connection`)));
    // Every call waits for this one attempt, so it must not stall.
    const giveUp = () => socket.destroy(new Error(`connecting to ${address} timed out`));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS).unref();
    return socket.once(tls ? "secureConnect" : "connect", () => clearTimeout(timer)).setNoDelay();
  }
  // The pings find a connection whose other end has vanished.
  const pings = { pingIntervalMs: 20_000, pingTimeoutMs: 5000 };
  const sessionManager = new Http2SessionManager(baseUrl, pings, { createConnection });
  return {
    ...createGrpcTransport({ baseUrl, sessionManager }),
    close: () => sessionManager.abort(),
  };
}
