// A request that draws ten small values, in each way that Node can: node typescript.mjs ADDRESS.
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { connect, Rng } from "../../../client/typescript/dist/index.js";

const LIBRARY = new URL("../../../client/typescript/dist/index.js", import.meta.url);
const HMAC_KEY = Buffer.alloc(32, 7);

function report(name, who, ns, unit = "request") {
  console.log(JSON.stringify({ group: "TypeScript request", case: name, who, ns, unit }));
}

// As in a server, the event loop turns between requests, and so keys are fetched and Rngs freed.
async function nanosEach(count, run) {
  const start = performance.now();
  for (let i = 0; i < count; i++) {
    await run(i);
    if (i % 64 === 0) await new Promise(setImmediate);
  }
  return ((performance.now() - start) * 1e6) / count;
}

function drawTen(rng) {
  let sum = 0;
  for (let i = 0; i < 2; i++) {
    sum += rng.integer(1, 6) + rng.uniform() + Number(rng.bernoulli(0.25));
    sum += rng.integer(0, 999) + rng.normal(100, 15);
  }
  return [sum, rng.record];
}

// JavaScript has no generator that takes a seed, so the peer is the quickest usual one, sfc32.
function fromHmac(id) {
  const digest = createHmac("sha256", HMAC_KEY).update(`request-${id}`).digest();
  let [a, b, c, d] = [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset));
  const uniform = () => {
    const word = (a + b + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + word) | 0;
    return (word >>> 0) / 2 ** 32;
  };
  return {
    uniform,
    integer: (min, max) => min + Math.floor(uniform() * (max - min + 1)),
    bernoulli: (p) => uniform() < p,
    normal: (mean, stddev) =>
      mean + stddev * Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()),
  };
}

const client = await connect(process.argv[2]);
const service = await client.openSession();

async function callTen(id) {
  const five = [
    { case: "integer", value: { min: "1", max: "6" } },
    { case: "uniform", value: {} },
    { case: "bernoulli", value: { p: 0.25 } },
    { case: "integer", value: { min: "0", max: "999" } },
    { case: "normal", value: { mean: 100, stddev: 15 } },
  ];
  for (let draw = 0; draw < 10; draw++) {
    const session = { ...service.message, path: [`request-${id}`], draw: String(draw) };
    await client.stub.getNumbers({ session, count: "1", distribution: five[draw % 5] });
  }
}

const loading = `const start = performance.now();
  (await import("${LIBRARY}")).Rng.fromSeed(1).integer(1, 6);
  console.log(performance.now() - start)`;
const key = new Uint8Array(32);
const keyed = () => Rng.open("randen_rng_open_seed", "s".repeat(32), "0123456789abcdef", key);

for (let turn = 0; turn < 3; turn++) {
  const ms = execFileSync(process.execPath, ["--input-type=module", "--eval", loading]);
  report("loading, and a first draw", "randen", 1e6 * ms, "call");
  const rngs = client.rngs();
  const request = async () => drawTen(await rngs.next());
  await nanosEach(30_000, request);
  report("ten small draws", "randen", await nanosEach(100_000, request));
  rngs.close();
  report("ten small draws", "a call for each draw", await nanosEach(200, callTen));
  const peer = await nanosEach(100_000, (id) => drawTen(fromHmac(id)));
  report("ten small draws", "sfc32 from an HMAC", peer);
  report("with its key in hand", "randen", await nanosEach(100_000, () => drawTen(keyed())));
}
client.close();
