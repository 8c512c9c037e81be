#include "server/net/backlog.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "server/limits/memory_plan.h"

namespace randen {
namespace {

// A socket without a lease sends this much at a time. It is also the kernel's limit for that
// socket, so the kernel reports room once half of it is left.
constexpr size_t kStep = 6 << 10;
constexpr size_t kDrained = kStep / 2;
constexpr size_t kOwnBytes = kDrained + kStep;
static_assert(kOwnBytes < kSocketBytes);
// What a Unix socket takes to keep a write, beside its bytes.
constexpr size_t kWriteOverhead = 768;

constexpr int kLeasedLimit = 256 << 10;
// The kernel looks at its limit only between packets, which have up to 64 KiB.
constexpr size_t kLeasedBytes = kLeasedLimit + (64 << 10);
// A client that has taken this much has read it, since its own kernel holds less.
constexpr uint64_t kProofOfReading = 4 * kMiB;

}  // namespace

Backlog::Backlog(int socket, Budget& budget) : socket_(socket), budget_(&budget) {
  int domain = AF_UNIX;
  socklen_t size = sizeof domain;
  getsockopt(socket_, SOL_SOCKET, SO_DOMAIN, &domain, &size);
  tcp_ = domain != AF_UNIX;
}

size_t Backlog::Allow(size_t wanted, Share share) {
  if (!leased() && most_unsent_ + wanted > kOwnBytes) {
    // A lease would make a client that has stopped reading look as if it had read.
    if (waiting_ && !HasRoom()) return 0;
    waiting_ = false;
    most_unsent_ = Unsent();
    if (most_unsent_ + wanted > kOwnBytes) lease_ = TakeLease(share);
  }
  SetKernelLimit(leased() ? kLeasedLimit : kStep);
  if (leased()) return wanted;
  const size_t step = std::min(wanted, kStep);
  waiting_ = most_unsent_ + step > kOwnBytes && !HasRoom();
  return waiting_ ? 0 : step;
}

// Clients that never read would soon hold the whole budget. So until a client has shown that it
// reads, it gets a lease only while the budget has more room than it has in use.
Budget::Lease Backlog::TakeLease(Share share) const {
  if (sent_ < kProofOfReading && budget_->used() > budget_->Room(share)) return nullptr;
  return budget_->Take(share, kLeasedBytes);
}

void Backlog::NoteSent(size_t bytes) {
  if (bytes == 0) return;
  most_unsent_ += bytes + kWriteOverhead;
  sent_ += bytes;
  excess_.reset();
}

void Backlog::Settle() {
  if (!leased()) return;
  most_unsent_ = Unsent();
  if (most_unsent_ <= kDrained) lease_.reset();
}

bool Backlog::TakeProgress() {
  const int64_t before = std::exchange(taken_, sent_ - Unsent());
  return taken_ > before + 1024;
}

bool Backlog::CountAll(Share share) {
  // Input that waits in a Unix socket is the client's memory.
  const size_t all = Ask(SIOCOUTQ) + (tcp_ ? Ask(SIOCINQ) : 0);
  const size_t counted = kSocketBytes + (leased() ? kLeasedBytes : 0);
  return budget_->Resize(excess_, share, all - std::min(all, counted));
}

size_t Backlog::Ask(int request) const {
  int bytes = 0;
  ioctl(socket_, request, &bytes);
  return bytes;
}

// TCP's bytes in flight are left to its congestion control.
size_t Backlog::Unsent() const { return Ask(tcp_ ? SIOCOUTQNSD : SIOCOUTQ); }

// TCP reports room to epoll only after a poll or a write has found none.
bool Backlog::HasRoom() const {
  pollfd room = {.fd = socket_, .events = POLLOUT};
  return poll(&room, 1, 0) != 0;
}

void Backlog::SetKernelLimit(int bytes) {
  if (std::exchange(kernel_limit_, bytes) == bytes) return;
  if (tcp_) {
    setsockopt(socket_, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
    return;
  }
  // The kernel doubles this figure.
  const int buffer = std::min(bytes, kLeasedLimit / 2);
  setsockopt(socket_, SOL_SOCKET, SO_SNDBUF, &buffer, sizeof buffer);
}

}  // namespace randen
