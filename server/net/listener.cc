#include "server/net/listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <utility>

#include "core/status_macros.h"
#include "server/log.h"

namespace randen {
namespace {

constexpr std::chrono::milliseconds kPause(5);

Descriptor NewSpare() { return Descriptor(eventfd(0, EFD_CLOEXEC)); }

// Accepted sockets inherit these.
void SetTcpOptions(const Descriptor& socket) {
  const auto set = [&](int level, int name, int value) {
    setsockopt(socket.get(), level, name, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // The kernel closes an idle connection whose machine has gone, within six minutes.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 300);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 15);
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
  // A client that says nothing waits a second in the kernel, so others arrive with their greeting.
  set(IPPROTO_TCP, TCP_DEFER_ACCEPT, 1);
}

}  // namespace

absl::StatusOr<std::string> Listener::ListenOn(const TcpAddress& address, Descriptor bound) {
  SetTcpOptions(bound);
  RANDEN_RETURN_IF_ERROR(Listen(std::move(bound)));
  return address.NameOf(socket_);
}

absl::StatusOr<std::string> Listener::ListenOnPath(mode_t mode) {
  RANDEN_RETURN_IF_ERROR(Listen(file_.emplace(port_.path, mode).Bind()));
  return "unix:" + port_.path;
}

absl::Status Listener::Listen(absl::StatusOr<Descriptor> bound) {
  RANDEN_RETURN_IF_ERROR(bound.status());
  // The kernel lowers the backlog to its own limit.
  if (listen(bound->get(), INT_MAX) != 0) return absl::ErrnoToStatus(errno, "can't listen");
  socket_ = *std::move(bound);
  spare_ = NewSpare();
  return loop_.Watch(socket_, EPOLLIN, *this);
}

absl::Status Listener::Mend() {
  if (!file_ || file_->IsInPlace()) return absl::OkStatus();
  RANDEN_RETURN_IF_ERROR(Listen(file_->Bind()));
  LogWarning("the socket's file was lost, and has been made again", {{"path", file_->path()}});
  return absl::OkStatus();
}

void Listener::Close() {
  file_.reset();
  socket_ = Descriptor();
}

void Listener::OnReady(uint32_t) { AcceptAfter({}); }

void Listener::AcceptAfter(Clock::duration delay) {
  if (std::exchange(accept_posted_, true)) return;
  loop_.PostAfter(delay, {}, [this] { Accept(); });
}

void Listener::Accept() {
  accept_posted_ = false;
  if (!socket_) return;
  if (connections_.must_wait()) return AcceptAfter(kPause);
  Descriptor client(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (client) {
    connections_.Add(std::move(client), port_);
    return AcceptAfter({});
  }
  if (errno == EAGAIN) return;
  const bool refused = (errno == EMFILE || errno == ENFILE) && !connections_.FreeDescriptor() &&
                       RefuseForLackOfDescriptors();
  AcceptAfter(refused ? Clock::duration() : kPause);
}

bool Listener::RefuseForLackOfDescriptors() {
  spare_ = Descriptor();
  const bool refused =
      static_cast<bool>(Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
  spare_ = NewSpare();
  if (refused) connections_.OnRefusedForDescriptors();
  return refused;
}

}  // namespace randen
