#pragma once

#include "absl/status/status.h"
#include "proto/randen/v1/random.grpc.pb.h"
#include "server/calls/resources.h"
#include "server/net/connections.h"

namespace randen {

// RandomService on gRPC's callback API. It takes requests as bytes: left to gRPC, a request would
// be parsed before anything could refuse it. It must outlive the gRPC server.
class Service final : public v1::RandomService::Service {
 public:
  Service(Resources& resources, const Connections& connections);
};

// It also sends each of the status's payloads as a trailer.
grpc::Status ToGrpc(const absl::Status& status, grpc::CallbackServerContext& context);

}  // namespace randen
