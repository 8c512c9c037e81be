#pragma once

#include <cstddef>
#include <cstdint>

#include "server/limits/budget.h"
#include "server/limits/share.h"

namespace randen {

// Keeps what the kernel holds for one socket within --memory, since a container's limit counts it.
// Any socket may have a few KiB unsent. For more it takes a lease from a budget, and without one it
// sends in small steps, each when the last has left. Not thread-safe.
class Backlog {
 public:
  Backlog() = default;
  // It doesn't own the descriptor.
  Backlog(int socket, Budget& budget);

  // How many of `wanted` bytes may be sent now. After 0, epoll reports when there is room. The
  // answer for the same bytes never falls but to 0, as TLS requires of a repeated write.
  size_t Allow(size_t wanted, Share share);
  void NoteSent(size_t bytes);

  // Returns the lease if the kernel has sent nearly all. Call it only when nothing waits to be
  // sent.
  void Settle();
  // Whether the client has taken more than a few pings' worth since this was last asked.
  bool TakeProgress();
  bool leased() const { return lease_ != nullptr; }

  // For a client that has stopped reading: also counts what it hasn't acknowledged and what it has
  // sent since, until the next NoteSent. Returns false if the budget has no room for that.
  bool CountAll(Share share);

 private:
  Budget::Lease TakeLease(Share share) const;
  size_t Ask(int request) const;
  size_t Unsent() const;
  bool HasRoom() const;
  void SetKernelLimit(int bytes);

  int socket_ = -1;
  bool tcp_ = false;
  Budget* budget_ = nullptr;
  Budget::Lease lease_;
  Budget::Lease excess_;
  int kernel_limit_ = 0;
  // An upper bound, so that small replies seldom cost a system call.
  size_t most_unsent_ = 0;
  uint64_t sent_ = 0;
  int64_t taken_ = 0;
  bool waiting_ = false;
};

}  // namespace randen
