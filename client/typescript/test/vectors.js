// Takes the Rng's vectors through the public methods. It runs in Node and in the browser.
import { DivergedError, RandenError, Rng } from "../dist/index.js";
import { findKind } from "../dist/engine.js";

const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));

function expect(condition, what) {
  if (!condition) throw new Error(what);
}

function distribution(rng, { kind, id, count, arguments: given }) {
  const { parameters, result } = findKind(kind);
  const named = {};
  parameters.forEach(({ name, type }, i) => {
    const read = type === "integer" ? BigInt : Number;
    if (given[i] !== null)
      named[name] = Array.isArray(given[i]) ? given[i].map(read) : read(given[i]);
  });
  if (id >= 64) return rng.singles(kind, named, count);
  // These have methods of their own, which take another way into the module.
  const plain = given.every((one) => one === null || Math.abs(Number(one)) < 2 ** 53);
  if (count === 1 && plain && kind in rng) {
    const values = given.map((one) => (one === null ? undefined : Number(one)));
    const value =
      kind === "integer" ? rng.integer(values[0] ?? 0, values[1]) : rng[kind](...values);
    return [result === "integers" ? BigInt(value) : value];
  }
  return result === "integers" ? rng.bigints(kind, named, count) : rng.numbers(kind, named, count);
}

function draw(rng, step) {
  const { kind, count } = step;
  const [first, second] = step.arguments.map((one) => one ?? undefined);
  const replace = kind.endsWith("choice");
  switch (kind) {
    case "bytes":
      return [toHex(rng.bytes(count))];
    case "uuid":
      return rng.uuids(count);
    case "text":
    case "symbols":
      return rng.texts(count, first && Number(first), second);
    case "shuffle":
      return rng.shuffleIndices(Number(first), count);
    case "sample":
    case "choice":
      if (replace && count === 1) return [rng.choice([...Array(Number(first)).keys()])];
      return rng.sampleIndices(Number(first), count, { replace });
    case "weighted_sample":
    case "weighted_choice":
      return rng.sampleIndices(first.length, count, { weights: first, replace });
    default:
      return distribution(rng, step);
  }
}

function run(rng, step) {
  const named = step.name.reduce((parent, name) => parent.child(name), rng);
  for (let left = step.repeat ?? 1; left > 1; left--) draw(named, step);
  return [...draw(named, step)];
}

function checkCase(rng, each) {
  for (const step of each.steps) {
    const got = run(rng, step);
    const same = (want, i) => Object.is(typeof want === "string" ? String(got[i]) : got[i], want);
    const where = `${each.name}: ${JSON.stringify(step)} gave ${got}`;
    expect(got.length === step.values.length && step.values.every(same), where);
  }
  rng.finish();
  for (const field of ["token", "commitment", "record"]) {
    expect(rng[field] === each[field], `${each.name}: ${field}`);
  }
  expect(rng.exportRecord() === each.exported, `${each.name}: exported`);
}

function errorOf(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}

function checkDivergence(base, each, goOn) {
  const steps = base.steps.toSpliced(each.at, each.remove, ...each.insert);
  const rng = Rng.replay(base.exported, { goOn });
  let done = 0;
  const error = errorOf(() => {
    for (; done < steps.length; done++) run(rng, steps[done]);
    rng.finish();
  });
  expect(error instanceof DivergedError, `${each.name}: ${error}`);
  const atFinish = goOn || each.fails_at === "finish";
  expect(done === (atFinish ? steps.length : each.fails_at), `${each.name}: failed at ${done}`);
  for (const text of each.mentions) expect(error.message.includes(text), `${each.name}: ${error}`);
}

/** Throws at the first difference, and returns the number of cases. */
export function checkVectors({ cases, divergences, bad_records, same_records }) {
  for (const each of cases) {
    checkCase(Rng.open("randen_rng_open", each.token, fromHex(each.rng_key)), each);
    checkCase(Rng.replay(each.exported), each);
    if (each.seed) checkCase(Rng.fromSeed(each.seed), each);
  }
  for (const each of divergences) {
    const base = cases.find(({ name }) => name === each.case);
    for (const goOn of [false, true]) checkDivergence(base, each, goOn);
  }
  for (const { name, record, mentions } of bad_records) {
    const error = errorOf(() => Rng.replay(record));
    expect(error instanceof RandenError && error.message.includes(mentions), `${name}: ${error}`);
  }
  for (const saved of same_records) checkCase(Rng.replay(saved), cases[0]);
  return cases.length;
}
