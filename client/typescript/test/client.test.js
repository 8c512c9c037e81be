import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { connect, Rng, Session } from "randend";
import {
  clientOf,
  eventually,
  freePort,
  randen,
  ROOT,
  scratch,
  startDaemon,
  startProxy,
} from "./daemon.js";

const { cases } = JSON.parse(readFileSync(`${ROOT}tests/vectors/rng_v1.json`, "utf8"));
const keyIdOf = (rng) => Session.fromToken(rng.token).keyId;

async function drain(rngs) {
  for (;;) (await rngs.next()).close();
}

async function checkRequest(client) {
  const rng = await client.rngs().next();
  const uuid = rng.uuid();
  assert.equal(Rng.replay(await client.exportRecord(rng.record)).uuid(), uuid);
}

test("the daemon gives the vectors' keys", async (t) => {
  const client = await clientOf(t, (await startDaemon(t)).address);
  for (const { token, commitment, record, exported } of cases) {
    assert.equal((await client.rng(Session.fromToken(token))).commitment, commitment);
    assert.equal(await client.exportRecord(record), exported);
  }
  await assert.rejects(client.rng(Session.fromSeed("a", "0".repeat(16))), {
    code: "failed_precondition",
  });
});

test("concurrent requests each get an Rng of their own, which the CLI can export", async (t) => {
  const daemon = await startDaemon(t, "--sessions=keyed");
  const client = await clientOf(t, daemon.address);
  const rngs = client.rngs({ timeoutMs: 60_000 });
  const all = await Promise.all(Array.from({ length: 5000 }, () => rngs.next()));
  assert.equal(new Set(all.map((rng) => rng.uuid())).size, all.length);
  for (const rng of [all[0], all[1500], all.at(-1)]) {
    assert.throws(() => Rng.replay(rng.record), { code: "failed_precondition" });
    assert.equal(await client.exportRecord(rng.record), rng.exportRecord());
  }
  const session = Session.fromToken(all[0].token).child("bulk");
  const { data } = await client.stub.getBytes({ session: session.message, size: "8" });
  const printed = randen("--keys", daemon.keys, "--session", session.token, "bytes", "8", "--hex");
  assert.equal(Buffer.from(data).toString("hex"), printed.trim());
});

test("requests outlast a restart, then fail clearly, and follow a rotation", async (t) => {
  const daemon = await startDaemon(t);
  const client = await clientOf(t, daemon.address);
  const rngs = client.rngs({ timeoutMs: 300 });
  let first;
  await eventually(async () => (first = await rngs.next().catch(() => null)));
  await daemon.kill();
  for (let i = 0; i < 200; i++) await rngs.next();
  await assert.rejects(drain(rngs), {
    code: "unavailable",
    message: /no key for an Rng is in hand/,
  });
  const retried = client.openSession();
  await daemon.start("ab".repeat(32));
  const { keyId } = await retried;
  assert.notEqual(keyId, keyIdOf(first));
  await eventually(async () => (await rngs.next().then(keyIdOf, () => "")) === keyId);

  await daemon.kill();
  await daemon.start(null);
  await eventually(() =>
    drain(rngs).catch(({ message }) => /had a key and now has none/.test(message)),
  );
  await checkRequest(client);
});

test("keys expire while the daemon is away", async (t) => {
  const daemon = await startDaemon(t);
  const rngs = (await clientOf(t, daemon.address)).rngs({ maxAgeMs: 1000, timeoutMs: 0 });
  await eventually(() => rngs.next().catch(() => null));
  await daemon.kill();
  await sleep(1001);
  await assert.rejects(rngs.next(), /no key/);
});

test("a refusal comes without waiting, and so does the end of a closed client", async (t) => {
  const client = await clientOf(t, (await startDaemon(t, "--sessions=off")).address);
  await assert.rejects(client.rngs({ timeoutMs: 1e9 }).next(), /sessions/);
  const absent = await connect(`unix:${scratch(t)}/nothing`, { timeoutMs: 1e9 });
  const calls = [absent.rngs({ timeoutMs: 1e9 }).next(), absent.openSession()];
  absent.close();
  calls.push(absent.stub.streamBytes({})[Symbol.asyncIterator]().next(), absent.rngs().next());
  await Promise.all(calls.map((call) => assert.rejects(call, /closed/)));
});

test("a socket that isn't there is an outage", async (t) => {
  const client = await clientOf(t, `unix:${scratch(t)}/nothing`);
  const rngs = client.rngs({ timeoutMs: 0 });
  await eventually(() => rngs.next().catch(({ message }) => /ENOENT/.test(message)));
  await assert.rejects(rngs.next(), { code: "unavailable" });
});

test("a request that can't be encoded is not retried", { timeout: 60_000 }, async (t) => {
  const client = await clientOf(t, (await startDaemon(t)).address, { timeoutMs: 1e9 });
  await assert.rejects(client.stub.getBytes({ size: "many" }), /serialize/);
});

test("a call's timeout of 0 means none, as in Connect", async (t) => {
  let calls = 0;
  const address = await startProxy(t, await startDaemon(t), () => {
    if (++calls === 1) throw new ConnectError("away", Code.Unavailable);
  });
  await (await clientOf(t, address)).stub.openSession({}, { timeoutMs: 0 });
  assert.equal(calls, 2);
});

test("closed sources leave nothing behind in their client", async (t) => {
  const warn = t.mock.method(process, "emitWarning");
  const client = await clientOf(t, `unix:${scratch(t)}/nothing`);
  for (let i = 0; i < 20; i++) client.rngs().close();
  assert.equal(warn.mock.callCount(), 0);
});

test("a TLS handshake that stalls is given up for a new one", { timeout: 60_000 }, async (t) => {
  const path = `${scratch(t)}/socket`;
  const silent = net.createServer((socket) => socket.resume()).listen(path);
  t.after(() => silent.close());
  (await clientOf(t, `unix:${path}`, { tls: {} })).rngs();
  await once(silent, "connection");
  await once(silent, "connection");
});

test("calls go on after a connection has ended during a ping", async (t) => {
  const daemon = await startDaemon(t);
  const path = `${scratch(t)}/socket`;
  let hangUp;
  const relay = net.createServer((near) => {
    const far = net.connect(daemon.address.slice("unix:".length));
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
    hangUp = () => near.unpipe(far).resume().end();
  });
  t.after(() => relay.close());
  await once(relay.listen(path), "listening");
  const client = await clientOf(t, `unix:${path}`);
  await client.openSession();
  // Connect pings before a call if the connection has been quiet for a while.
  const now = Date.now;
  t.mock.method(Date, "now", () => now() + 60_000);
  hangUp();
  await client.openSession();
});

test("a reply for a lost session is refused", async (t) => {
  const address = await startProxy(t, await startDaemon(t), (rpc, request) => {
    delete (rpc === "batch" ? request.draws.at(-1).request.value : request).session;
  });
  const client = await clientOf(t, address);
  await assert.rejects(client.rngs().next(), { code: "data_loss" });
  await assert.rejects(client.rng(await client.openSession()), { code: "data_loss" });
});

test("a retry comes no sooner than the daemon asks", async (t) => {
  const times = [];
  const address = await startProxy(t, await startDaemon(t), () => {
    if (times.push(performance.now()) > 1) return;
    throw new ConnectError("busy", Code.ResourceExhausted, { "grpc-retry-pushback-ms": "200" });
  });
  await (await clientOf(t, address)).openSession();
  assert.ok(times[1] - times[0] >= 200);
});

test("mutual TLS checks the daemon, and takes up renewed files", async (t) => {
  const folder = scratch(t);
  const issue = (name, ...more) => {
    const [cert, key] = [`${folder}/${name}.pem`, `${folder}/${name}.key`];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc".split(" ");
    execFileSync(
      "openssl",
      [...request, "-subj", `/CN=${name}`, "-out", cert, "-keyout", key, ...more],
      { stdio: "pipe" },
    );
    return { cert, key };
  };
  const [ca, stranger] = [issue("ca"), issue("stranger")];
  const signed = ["-CA", ca.cert, "-CAkey", ca.key, "-addext", "basicConstraints=CA:FALSE"];
  const server = issue("server", ...signed, "-addext", "subjectAltName=DNS:randend.test");
  const caller = issue("caller", ...signed);
  const [address, http] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  await startDaemon(
    t,
    `--listen=${address}`,
    `--listen_http=${http}`,
    `--tls_cert=${server.cert}`,
    `--tls_key=${server.key}`,
    `--tls_client_ca=${ca.cert}`,
  );

  const tls = { ca: ca.cert, ...caller, serverName: "randend.test" };
  for (const [wrong, message] of [
    [{ serverName: undefined }, /altnames/],
    [{ ca: stranger.cert }, /certificate/],
  ]) {
    const client = await clientOf(t, address, { tls: { ...tls, ...wrong } });
    await eventually(() =>
      client.stub.getInfo({}, { timeoutMs: 200 }).then(assert.fail, (error) => message.test(error)),
    );
  }
  const client = await clientOf(t, address, { tls: { ...tls, ...stranger } });
  await assert.rejects(client.stub.getInfo({}, { timeoutMs: 200 }));
  for (const part of ["cert", "key"]) copyFileSync(caller[part], stranger[part]);
  await checkRequest(client);
  await checkRequest(await clientOf(t, `https://${http}`, { tls }));
});

test("the HTTP API serves Rngs too, and its errors keep their codes", async (t) => {
  const http = `127.0.0.1:${await freePort()}`;
  await startDaemon(t, `--listen_http=${http}`, "--allow_unauthenticated");
  const client = await clientOf(t, `http://${http}/`);
  await checkRequest(client);
  await assert.rejects(client.rng(Session.fromSeed("a", "0".repeat(16))), {
    code: "failed_precondition",
  });
});

test("bad options are refused", async () => {
  for (const address of ["/run/randen/socket", "unix:", "::1:7310", "a b:1", "a:65536"]) {
    await assert.rejects(connect(address), { code: "invalid_argument", message: /unix:PATH/ });
  }
  await assert.rejects(connect(undefined), /address must be a string/);
  await assert.rejects(connect("a:1", { timeout: 5 }), /timeoutMs/);
  await assert.rejects(connect("a:1", { tls: { ca: "/nowhere" } }), /tls.ca .*ENOENT/);
  await assert.rejects(connect("http://a:1", { tls: {} }), /https/);
});
