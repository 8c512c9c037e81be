#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "grpcpp/server.h"
#include "server/address.h"
#include "server/config.h"
#include "server/rpc/service.h"
#include "server/tls.h"

namespace randen {

// The listeners and the transport's limits, with the health and reflection services.
class GrpcServer {
 public:
  explicit GrpcServer(Service& service) : service_(service) {}

  // `tls` is null for plain TCP. Returns the addresses, with any port 0 filled in.
  absl::StatusOr<std::vector<std::string>> Start(const Config& config, Tls* tls);

  // What the health service says. Thread-safe.
  void SetServing(bool serving);
  // From now on it says NOT_SERVING, whatever SetServing is told.
  void SetLeaving();

  // Takes no new calls, lets those in progress finish, and cuts off what is left after `timeout`.
  // A frozen client can make it block for longer.
  void Drain(absl::Duration timeout);

 private:
  Service& service_;
  std::atomic<bool> serving_ = false;
  std::vector<SocketLock> locks_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace randen
