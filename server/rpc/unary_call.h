#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/requests/drawer.h"
#include "google/protobuf/message.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/rpc/call.h"

namespace randen {

// One unary RPC, with its types erased.
struct UnaryMethod {
  using Message = google::protobuf::Message;

  // Its position in RandomService.
  int index;
  const Message* request_prototype;
  const Message* response_prototype;
  absl::StatusOr<Plan> (*check)(const Message& request);
  // Only for a request that `check` accepted.
  absl::Status (*answer)(const Drawer& drawer, const Message& request, const Plan& plan,
                         Message& response, Drawer::Cancelled cancelled, absl::Cord* encoded);
};

// Answers a cheap call at once, and leaves a costly one to the workers. Never blocks.
grpc::ServerUnaryReactor* StartUnaryCall(Resources& resources, const UnaryMethod& method,
                                         grpc::CallbackServerContext& context,
                                         const grpc::ByteBuffer& request, grpc::ByteBuffer& reply);

}  // namespace randen
