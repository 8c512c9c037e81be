// The addresses that the daemon listens on, and the checks that keep two daemons off one address.
#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace randen {

// A numeric address. Names are resolved once, so what was checked is what gets bound.
class TcpAddress {
 public:
  // The addresses of this machine that HOST:PORT names, IPv4 first. Never empty.
  static absl::StatusOr<std::vector<TcpAddress>> Resolve(std::string_view text);

  const std::string& host() const { return host_; }
  // 0 lets the system choose.
  int port() const { return port_; }
  std::string WithPort(int port) const;
  bool IsLoopback() const;

  // gRPC says only that it failed, and is content with half of a wildcard address.
  absl::Status CheckFree() const;

 private:
  // 0, or the errno that binding gives.
  int TryBind() const;

  sockaddr_storage address_ = {};
  socklen_t size_ = 0;
  std::string host_;
  int port_ = 0;
};

// The sole right to a Unix socket's path, held as a lock on PATH.lock. gRPC unlinks the path when
// it binds and when it stops, so without this a second daemon would take over the first one's.
class SocketLock {
 public:
  static absl::StatusOr<SocketLock> Acquire(const std::string& path);

  SocketLock(SocketLock&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ~SocketLock();

 private:
  explicit SocketLock(int file) : file_(file) {}

  int file_;
};

}  // namespace randen
