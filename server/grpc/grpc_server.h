#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "server/calls/resources.h"
#include "server/net/connections.h"

namespace randen {

// gRPC's server, with RandomService, health and reflection. It listens nowhere, and is given its
// connections. This header is all that the rest of the daemon knows of gRPC. Thread-safe.
class GrpcServer {
 public:
  // There can be only one. gRPC then runs on the loops, which must go on until it is destroyed.
  GrpcServer(Resources& resources, const Connections& connections, const std::vector<Loop*>& loops,
             absl::Duration max_connection_age);
  // It waits for all calls, so end the connections first.
  ~GrpcServer();

  std::unique_ptr<Protocol> Open(Connection& connection);

  // What the health service says.
  void SetServing(bool serving);
  // From now on it says NOT_SERVING, whatever SetServing is told.
  void SetLeaving();

 private:
  struct Parts;

  Resources& resources_;
  std::unique_ptr<Parts> parts_;
  std::atomic<bool> serving_ = false;
};

}  // namespace randen
