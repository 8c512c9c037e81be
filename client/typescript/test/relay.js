// Makes the calls on standard input through a generated Connect client, on fetch.
// tests/long/conformance/relays.py gives the format.
import { createInterface } from "node:readline";
import { fromJsonString, toJson } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { RandomService } from "randend/stubs";

const [baseUrl, encoding] = process.argv.slice(2);
const transport = createConnectTransport({ baseUrl, useBinaryFormat: encoding === "binary" });
const client = createClient(RandomService, transport);
// JSON.stringify would drop the sign.
const keepZero = (_, value) => (Object.is(value, -0) ? "-0" : value);

for await (const line of createInterface({ input: process.stdin })) {
  const [, rpc, request] = line.match(/^(\w+) (.*)$/);
  const { localName, input, output } = RandomService.methods.find(({ name }) => name === rpc);
  const reply = await client[localName](fromJsonString(input, request));
  console.log(JSON.stringify([toJson(output, reply)], keepZero));
}
