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

// Each connection reads the files again, and so takes up renewed certificates.
function secureOptions(tls: TlsFiles): ConnectionOptions {
  const [ca, cert, key] = (["ca", "cert", "key"] as const).map((name) => {
    try {
      return tls[name] === undefined ? undefined : readFileSync(tls[name]);
    } catch (error) {
      // Node's message would quote a key that was given in place of its path.
      throw invalid(
        `tls.${name} must be the path of a PEM file: ${(error as { code: string }).code}`,
      );
    }
  });
  return { ca, cert, key, ...(tls.serverName && { servername: tls.serverName }) };
}

function openHttp(url: string, tls?: TlsFiles): Transport & { close(): void } {
  const secure = /^https/i.test(url);
  if (tls && !secure) throw invalid("the tls option needs an https:// address");
  const agent = new (secure ? https : http).Agent({ keepAlive: true });
  if (tls) agent.createConnection = (to) => connect({ ...(to as object), ...secureOptions(tls) });
  const transport = createConnectTransport({
    baseUrl: url,
    httpVersion: "1.1",
    nodeOptions: { agent },
  });
  return { ...transport, close: agent.destroy.bind(agent) };
}

function parseAddress(address: string): { path: string } | { host: string; port: number } {
  if (address.startsWith("unix:")) return { path: address.replace(/^unix:(\/\/(?=\/))?/, "") };
  const parts = /^\[?([^/]+?)\]?:(\d{1,5})$/.exec(address);
  if (parts && Number(parts[2]) < 65536) return { host: parts[1], port: Number(parts[2]) };
  throw invalid("the address must be unix:PATH, HOST:PORT or the URL of the HTTP API");
}

export function openTransport(address: string, tls?: TlsFiles): Transport & { close(): void } {
  if (tls) secureOptions(tls);
  if (/^https?:\/\//i.test(address)) return openHttp(address, tls);
  const to = parseAddress(address);
  const baseUrl = `${tls ? "https" : "http"}://${"path" in to ? "localhost" : address}`;
  const servername = "host" in to && !net.isIP(to.host) ? to.host : undefined;
  // The pings find a connection whose other end has vanished.
  const sessionManager = new Http2SessionManager(
    baseUrl,
    { pingIntervalMs: 20_000, pingTimeoutMs: 5000 },
    {
      createConnection: () =>
        (tls
          ? connect({ ...to, servername, ALPNProtocols: ["h2"], ...secureOptions(tls) })
          : net.connect(to)
        ).setNoDelay(),
    },
  );
  return {
    ...createGrpcTransport({ baseUrl, sessionManager }),
    close: sessionManager.abort.bind(sessionManager),
  };
}
