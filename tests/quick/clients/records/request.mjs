// The request of tests/long/conformance/test_records.py.
import { Rng } from "../../../../client/typescript/dist/index.js";

const [how, text] = process.argv.slice(2);
const rng = how === "seed" ? Rng.fromSeed(text) : Rng.replay(text);
const cards = rng.child("stół").child("deck").shuffled(["A", "K", "Q", "J"]);
const values = [
  cards.join(""),
  rng.choice(cards),
  rng.choice(cards, { weights: [1, 2, 3, 0.5] }),
  rng.sample(cards, 2).join(""),
  rng.integer(-5, 1e12),
  Math.trunc(rng.normal(100, 15) * 1e12),
  rng.bernoulli(0.5),
  rng.number("poisson", { mean: 40 }),
  rng.uuid(),
  rng.text(8, "abc"),
];
rng.finish();
console.log([...values, rng.exportRecord()].join("\n"));
