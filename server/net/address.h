#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/descriptor.h"

namespace randen {

// A numeric address. Names are resolved once, so what was checked is what gets bound.
class TcpAddress {
 public:
  // The addresses of this machine that HOST:PORT names, IPv4 first. Never empty.
  static absl::StatusOr<std::vector<TcpAddress>> Resolve(std::string_view text);

  std::string WithPort(int port) const;
  bool IsLoopback() const;

  // A socket that is bound to it. 0.0.0.0 and [::] each take both IPv4 and IPv6.
  absl::StatusOr<Descriptor> Bind() const;
  // HOST:PORT of a socket from Bind. In place of port 0, it has the one that the system chose.
  std::string NameOf(const Descriptor& bound) const;

 private:
  // If it fails, errno says why.
  static Descriptor BindTo(const sockaddr_storage& address, socklen_t size);

  sockaddr_storage address_ = {};
  socklen_t size_ = 0;
  std::string host_;
  int port_ = 0;
};

}  // namespace randen
