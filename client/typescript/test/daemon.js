import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http2 from "node:http2";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { connect } from "randend";
import { RandomService } from "randend/stubs";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const BIN = process.env.RANDEN_BIN ?? `${ROOT}bazel-bin`;
// The key of the vectors.
export const KEY = Buffer.from(Array.from({ length: 32 }, (_, i) => i)).toString("hex");

export function randen(...args) {
  return execFileSync(`${BIN}/client/cli/randen`, args, { encoding: "utf8" });
}

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "randend-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function eventually(check) {
  for (const deadline = Date.now() + 60_000; !(await check()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`never happened: ${check}`);
  }
}

export async function clientOf(t, address, options) {
  const client = await connect(address, options);
  t.after(() => client.close());
  return client;
}

/** Starts a daemon that lasts as long as the test. `flags` come last, and so override. */
export async function startDaemon(t, ...flags) {
  const folder = scratch(t);
  const metrics = `127.0.0.1:${await freePort()}`;
  let child;
  const daemon = {
    address: `unix:${folder}/socket`,
    keys: `${folder}/keys`,
    async start(key = KEY) {
      if (key) writeFileSync(`${daemon.keys}/current`, `${key}\n`);
      const all = [`--listen=${daemon.address}`, `--metrics=${metrics}`];
      if (key) all.push(`--keys=${daemon.keys}`);
      child = spawn(`${BIN}/server/randend`, [...all, ...flags], { stdio: "pipe" });
      let log = "";
      child.stderr.on("data", (text) => (log += text));
      await eventually(async () => {
        if (child.exitCode !== null) throw new Error(`randend did not start:\n${log}`);
        return (await fetch(`http://${metrics}/readyz`).catch(() => ({}))).ok;
      });
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
  mkdirSync(daemon.keys);
  t.after(daemon.kill);
  await daemon.start();
  return daemon;
}

/** Stands before a daemon. `fault(rpc, request)` may change a request, or throw. */
export async function startProxy(t, daemon, fault) {
  const { stub } = await clientOf(t, daemon.address);
  const relays = ["openSession", "getBytes", "batch"].map((rpc) => [
    rpc,
    (request) => (fault(rpc, request), stub[rpc](request)),
  ]);
  const routes = (router) => router.service(RandomService, Object.fromEntries(relays));
  const path = `${scratch(t)}/socket`;
  const server = http2.createServer(connectNodeAdapter({ routes })).listen(path);
  t.after(() => server.close());
  await once(server, "listening");
  return `unix:${path}`;
}
