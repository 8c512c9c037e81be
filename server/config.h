#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/randen/kernel.h"
#include "server/callers/caller_table.h"
#include "server/limits/memory_plan.h"
#include "server/net/address.h"
#include "server/net/tls.h"

namespace randen {

struct ListenAddress {
  // It has one of these two.
  std::string path;
  std::optional<TcpAddress> tcp;
  // Whether it is one of --listen_http.
  bool http;
};

// What the flags say, checked against each other. docs/reference/daemon.md describes them.
struct Config {
  // With the keys, the sessions policy and the Unix sockets.
  CallerOptions callers;
  mode_t socket_mode;
  std::vector<ListenAddress> listeners;
  std::optional<ServerTlsFiles> tls;
  // Whether a port that asks for no certificate leads to keys, or is beyond loopback.
  bool open_port;
  std::optional<TcpAddress> metrics;
  const Kernel* kernel;
  int loops;
  int workers;
  MemoryPlan memory;
  uint64_t max_connections;
  int stall_seconds;
  absl::Duration max_connection_age;
  absl::Duration shutdown_delay;
  absl::Duration shutdown_timeout;
};

// It also sets the log's format. Exits after --help and --version, and on a flag that is unknown or
// of the wrong type.
absl::StatusOr<Config> ParseFlags(int argc, char** argv);

}  // namespace randen
