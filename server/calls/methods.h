#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "core/requests/drawer.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace randen {

// One RPC of RandomService, with its types erased.
struct Method {
  using Message = google::protobuf::Message;

  const google::protobuf::MethodDescriptor* descriptor;
  // The rest are null for a streaming RPC.
  const Message* request_prototype;
  const Message* response_prototype;
  absl::StatusOr<Plan> (*check)(const Message& request);
  // Only for a request that `check` accepted.
  absl::Status (*answer)(const Drawer& drawer, const Message& request, const Plan& plan,
                         Message& response, Drawer::Cancelled cancelled, absl::Cord* encoded);
};

// In the order of the service.
std::span<const Method> Methods();

}  // namespace randen
