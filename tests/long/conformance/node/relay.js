// Makes the calls on standard input through a grpc-js stub. ../relays.py gives the format.
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { connect } from "./connect.js";

const client = connect(process.argv[2]);

function replies(rpc, request) {
  if (client[rpc].responseStream) return client[rpc](request).toArray();
  return Promise.all([promisify(client[rpc]).call(client, request)]);
}

// JSON has no bytes, infinity or negative zero.
function asText(key, value) {
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  return Buffer.isBuffer(this[key]) ? this[key].toString("base64") : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [, rpc, request] = line.match(/^(\w+) (.*)$/);
  console.log(JSON.stringify(await replies(rpc, JSON.parse(request)), asText));
}
client.close();
