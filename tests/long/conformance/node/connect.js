import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const proto = fileURLToPath(new URL("../../../../proto/randen/v1/random.proto", import.meta.url));

const definition = protoLoader.loadSync(proto, {
  // Without this, `key_id` would have to be `keyId`, and would be dropped without a word.
  keepCase: true,
  // A Number rounds anything above 2^53.
  longs: String,
  enums: String,
  arrays: true,
});
const { RandomService } = grpc.loadPackageDefinition(definition).randen.v1;

/** Returns a stub for "unix:PATH" or "HOST:PORT". */
export function connect(address) {
  return new RandomService(address, grpc.credentials.createInsecure());
}
