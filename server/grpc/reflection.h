#pragma once

#include "grpcpp/generic/callback_generic_service.h"
#include "server/net/connections.h"

namespace randen {

// Answers gRPC's server reflection, v1 and v1alpha, and any unknown method with UNIMPLEMENTED.
// gRPC's own service would take a thread for each call, and parse a request of any size.
class Reflection final : public grpc::CallbackGenericService {
 public:
  explicit Reflection(const Connections& connections) : connections_(connections) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override;

 private:
  const Connections& connections_;
};

}  // namespace randen
