import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import { en, Faker } from "@faker-js/faker";
import lodash from "lodash";
import { DivergedError, Rng, Session } from "randend";
import { Engine } from "../dist/engine.js";
import { eventually, randen, ROOT } from "./daemon.js";
import { checkVectors } from "./vectors.js";

const VECTORS = JSON.parse(readFileSync(`${ROOT}tests/vectors/rng_v1.json`, "utf8"));
const MODULE = readFileSync(`${ROOT}client/go/rng/randen.wasm`);

const inMemory = (bytes) => Buffer.from(Engine.get().exports.memory.buffer).includes(bytes);
const keyOf = (rng) => Buffer.from(rng.exportRecord().split(".").at(-1), "base64url");

test("the vectors pass, and a changed one fails", () => {
  assert.equal(checkVectors(VECTORS), VECTORS.cases.length);
  const changed = structuredClone(VECTORS);
  changed.cases[0].steps[1].values[0] += 1e-17;
  assert.throws(() => checkVectors(changed), /a request/);
});

test("the module imports nothing", () => {
  assert.deepEqual(WebAssembly.Module.imports(new WebAssembly.Module(MODULE)), []);
});

test("reals are written as by the C++ library", () => {
  const rng = Rng.fromSeed("reals");
  for (const real of [2 ** 53 + 2, -(2 ** 63), 2 ** 70, 1e22, 2 ** 80, 5e-324]) rng.normal(real, 0);
  const shown = Engine.get().text("randen_record_show", rng.record, 0);
  assert.match(shown, /-9223372036854775808.*1180591620717411303424/s);
  assert.equal(shown, randen("record", "show", rng.record));
});

test("the quick ways agree with the general one", () => {
  const [quick, general] = [Rng.fromSeed(7), Rng.fromSeed("7")];
  const most = Number.MAX_SAFE_INTEGER;
  for (const [min, max] of [
    [-most, most],
    [-most, 1 - most],
    [-(2 ** 32), -1],
    [2 ** 31, 2 ** 32],
  ]) {
    assert.equal(BigInt(quick.integer(min, max)), general.integer(BigInt(min), BigInt(max)));
  }
  for (let i = 0; i < 20; i++) {
    assert.equal(quick.bernoulli(0.5), general.number("bernoulli", { p: 0.5 }) === 1);
    assert.equal(quick.exponential(2), general.number("exponential", { rate: 2 }));
    assert.equal(quick.choice([0, 1, 2]), general.sample([0, 1, 2], 1, { replace: true })[0]);
  }
  assert.equal(quick.record, general.record);
});

test("a bad call is refused, and takes no draw", () => {
  const rng = Rng.fromSeed("bad calls");
  for (const [call, message] of [
    [() => rng.integer(1, 2 ** 53), /max must be a safe integer/],
    [() => rng.integer(0n, 2n ** 63n), /bigint of 64 bits/],
    [() => rng.integer(1.5, 6), /not 1.5/],
    [() => rng.integer("1", "6"), /not a string/],
    [() => rng.integer(1n, 6), /both numbers or both bigints/],
    [() => rng.integer(6), /max/],
    [() => rng.integer(6, 1), /min/],
    [() => rng.uniform(null), /not null/],
    [() => rng.normal(NaN), /mean/],
    [() => rng.bernoulli(), /not undefined/],
    [() => rng.bytes(-1), /count/],
    [() => rng.bytes(2 ** 32 + 1), /count/],
    [() => rng.bytes(2 ** 32 - 1), /limit/],
    [() => rng.numbers("normal", {}, 2 ** 29 + 1), /limit/],
    [() => rng.numbers("dirichlet", { alpha: Array(16).fill(1) }, 2 ** 28), /limit/],
    [() => rng.texts(2 ** 22, 1023), /limit/],
    [() => rng.number("normal", { sigma: 2 }), /mean, stddev/],
    [() => rng.number("normal", new Map([["mean", 9]])), /plain object/],
    [() => rng.numbers("dirichlet", { alpha: [[1, 1]] }, 1), /not an array/],
    [() => rng.number("gauss", {}), /"gauss" is not a distribution/],
    [() => rng.number("dirichlet", { alpha: [1, 1] }), /vector/],
    [() => rng.bigints("normal", {}, 1), /not a distribution of integers/],
    [() => rng.choice([]), /population/],
    [() => rng.choice(new Set([1])), /must be an array/],
    [() => rng.choice([1, 2], [9, 1]), /weights/],
    [() => rng.choice([1, 2], { weights: null }), /weights must be an array/],
    [() => rng.choice([1, 2], { weights: [1] }), /1 weights for 2 items/],
    [() => rng.choice([1, 2], { weights: [1, "2"] }), /not a string/],
    [() => rng.sample([1, 2], 2, { replacement: true }), /weights, replace/],
    [() => rng.sample([1, 2], 2, { replace: "false" }), /true or false/],
    [() => rng.shuffled("abc"), /must be an array/],
    [() => rng.text(4, "aa"), /duplicate/],
    [() => rng.child(undefined), /not undefined/],
    [() => rng.child("\ud800"), /surrogate/],
    [() => rng.child("x".repeat(20_000)), /limit/],
    [() => Rng.fromSeed(""), /seed/],
    [() => Rng.replay(rng.record, { goon: true }), /goOn/],
    [() => Session.fromSeed("a").at(2 ** 53), /draw/],
  ]) {
    assert.throws(call, { name: "RandenError", code: "invalid_argument", message }, String(call));
  }
  assert.equal(rng.record, Rng.fromSeed("bad calls").record);
});

test("an integer that a number can't hold is never rounded", () => {
  const parameters = { min: 2n ** 53n + 1n, max: 2n ** 53n + 1n };
  assert.throws(() => Rng.fromSeed(1).number("integer", parameters), { code: "out_of_range" });
  assert.equal(Rng.fromSeed(1).bigints("integer", parameters, 1)[0], 2n ** 53n + 1n);
});

test("results survive later draws, and the growth of the module's memory", () => {
  const rng = Rng.fromSeed("large");
  const bytes = rng.bytes(16);
  const before = [...bytes];
  const weights = new Float32Array(2_000_000);
  weights[1_234_567] = 1;
  assert.deepEqual(rng.sampleIndices(weights.length, 1, { weights }), [1_234_567]);
  assert.equal(rng.numbers("normal", {}, 4_000_000).length, 4_000_000);
  assert.deepEqual([...bytes], before);
  assert.equal(rng.text(2, ["\ufeffa", "\ufeffb"]).length, 4);
});

test("a getter that draws from another Rng changes nothing", () => {
  const other = Rng.fromSeed("other");
  const mean = Object.defineProperty([1, 2], 1, { get: () => (other.text(9, "xyz"), 2) });
  const draw = (mean) => Rng.fromSeed(1).numbers("normal", { mean, stddev: [3, 4] }, 2);
  assert.deepEqual(draw(mean), draw([1, 2]));
});

test("a closed Rng is wiped, and refuses to draw", () => {
  const rng = Rng.fromSeed("closed");
  const [child, key] = [rng.child("a"), keyOf(rng)];
  assert.ok(inMemory(key));
  rng.close();
  rng.close();
  assert.ok(!inMemory(key));
  assert.throws(() => child.uniform(), /closed/);
});

test("a dropped Rng is wiped, but not while a child lives", async () => {
  const dropped = keyOf(Rng.fromSeed("dropped"));
  const child = Rng.fromSeed("kept").child("a");
  assert.ok(inMemory(dropped));
  await eventually(() => (globalThis.gc(), !inMemory(dropped)));
  assert.equal(child.uuid(), Rng.fromSeed("kept").child("a").uuid());
});

test("Rngs go on in an instance that has grown too large for new ones", () => {
  const [old, engine] = [Rng.fromSeed("old"), Engine.get()];
  engine.exports.memory.grow(4096);
  const uuid = old.uuid();
  assert.notEqual(Engine.get(), engine);
  const fresh = Rng.fromSeed("old");
  assert.deepEqual([uuid, old.uuid()], [fresh.uuid(), fresh.uuid()]);
});

test("an instance that has trapped is wiped and never used again", () => {
  const [rng, engine] = [Rng.fromSeed("trap"), Engine.get()];
  const [key, uuid] = [keyOf(rng), rng.uuid()];
  const failed = { code: "internal", message: /module has failed/ };
  assert.throws(() => engine.call("randen_rng_token", -64), failed);
  assert.throws(() => rng.uniform(), failed);
  rng.close();
  assert.ok(!Buffer.from(engine.exports.memory.buffer).includes(key));
  assert.equal(Rng.fromSeed("trap").uuid(), uuid);
});

test("a worker thread replays this one's record", async () => {
  const rng = Rng.fromSeed("threads");
  const uuid = rng.uuid();
  const code = `const { parentPort, workerData } = require("node:worker_threads");
    import(workerData.url).then(({ Rng }) => parentPort.postMessage(Rng.replay(workerData.record).uuid()));`;
  const workerData = { url: import.meta.resolve("randend"), record: rng.record };
  assert.deepEqual(await once(new Worker(code, { eval: true, workerData }), "message"), [uuid]);
});

test("faker and lodash draw from it, and replay", () => {
  const use = (rng) => {
    const faker = new Faker({ locale: en, randomizer: { next: rng.random, seed() {} } });
    const _ = lodash.runInContext({ Math: Object.create(Math, { random: { value: rng.random } }) });
    return [faker.person.fullName(), _.shuffle(_.range(20))];
  };
  const rng = Rng.fromSeed("libraries");
  const values = use(rng);
  assert.deepEqual(use(Rng.replay(rng.record)), values);
  assert.notDeepEqual(use(Rng.fromSeed("another")), values);
  assert.throws(() => Rng.replay(rng.record).finish(), DivergedError);
});

test("sessions keep 64 bits, and print no secret", () => {
  const session = Session.fromSeed("hunter2")
    .child("é")
    .child(5)
    .at(2n ** 64n - 1n);
  const again = Session.fromToken(`${session.token}\r\n`);
  assert.deepEqual(
    [again.path, again.draw, again.token],
    [["é", "5"], 2n ** 64n - 1n, session.token],
  );
  for (const object of [session, Rng.fromSeed("hunter2")]) {
    assert.doesNotMatch(inspect(object, { depth: 9 }) + JSON.stringify(object), /hunter2|randen1/);
  }
});
