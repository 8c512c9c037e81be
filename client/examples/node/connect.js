import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const proto = fileURLToPath(new URL("../../../proto/randen/v1/random.proto", import.meta.url));

// 64-bit fields travel as strings: a Number rounds anything above 2^53.
const definition = protoLoader.loadSync(proto, { longs: String, enums: String, arrays: true });
const { RandomService } = grpc.loadPackageDefinition(definition).randen.v1;

/** Returns a stub for "unix:PATH" or "HOST:PORT". */
export function connect(address) {
  return new RandomService(address, grpc.credentials.createInsecure());
}
