// npm install && node example.js [ADDRESS]
import { promisify } from "node:util";
import { connect } from "./connect.js";

const client = connect(process.argv[2] ?? "127.0.0.1:7310");
const options = { deadline: Date.now() + 30_000 };
const call = (rpc, request) => promisify(client[rpc]).call(client, request, options);

// No session: the result is unpredictable.
const fresh = await call("GetBytes", { size: 16 });
console.log("fresh:", fresh.data.toString("hex"));

// A session: the same result in every language. Pass a BigInt as a string.
const session = { seed: "demo", path: ["table-1"], draw: String(2n ** 53n + 1n) };
const hand = await call("Sample", { session, population: 52, count: 5 });
if (hand.mode !== "MODE_SEEDED") throw new Error("the session was lost on the way");
console.log("hand:", hand.indices.join(" "));

// More than one reply holds.
let streamed = 0;
for await (const chunk of client.StreamBytes({ size: 10_000_000 }, options)) {
  streamed += chunk.data.length;
}
console.log("streamed:", streamed);

client.close();
