#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/descriptor.h"
#include "server/net/address.h"
#include "server/net/connections.h"
#include "server/net/loop.h"
#include "server/net/socket_file.h"

namespace randen {

// Accepts the clients of one address. It is used on its loop alone, and must outlive the threads
// of all loops.
class Listener final : private Loop::Watcher {
 public:
  Listener(Loop& loop, Connections& connections, Port port)
      : loop_(loop), connections_(connections), port_(std::move(port)) {}

  // Call one of these, once. They return the address, with a port 0 filled in.
  absl::StatusOr<std::string> ListenOn(const TcpAddress& address, Descriptor bound);
  absl::StatusOr<std::string> ListenOnPath(mode_t mode);

  // Makes a Unix socket's file again if it has been deleted or replaced.
  absl::Status Mend();

  void Close();

 private:
  absl::Status Listen(absl::StatusOr<Descriptor> bound);
  void OnReady(uint32_t events) override;
  void AcceptAfter(Clock::duration delay);
  void Accept();
  // Returns whether it refused a client.
  bool RefuseForLackOfDescriptors();

  Loop& loop_;
  Connections& connections_;
  const Port port_;
  Descriptor socket_;
  std::optional<SocketFile> file_;
  // Given up for a moment, so that a client can be refused when there is no other.
  Descriptor spare_;
  bool accept_posted_ = false;
};

}  // namespace randen
