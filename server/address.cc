#include "server/address.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/keys/printable.h"

namespace randen {
namespace {

bool IsListening(const sockaddr_un& address) {
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const absl::Cleanup closer = [probe] { close(probe); };
  return connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace

absl::StatusOr<std::vector<TcpAddress>> TcpAddress::Resolve(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  int port = 0;
  if (colon == text.npos || !absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 0 ||
      port > 65535) {
    return absl::InvalidArgumentError("a TCP address is HOST:PORT, with a port up to 65535");
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) {
    return absl::InvalidArgumentError("name a host: 127.0.0.1, or 0.0.0.0 for every interface");
  }

  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(std::string(host).c_str(), absl::StrCat(port).c_str(), &hints, &found)) {
    return absl::InvalidArgumentError(gai_strerror(error));
  }
  const absl::Cleanup freer = [found] { freeaddrinfo(found); };
  std::vector<TcpAddress> addresses;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    char numeric[NI_MAXHOST] = "";
    getnameinfo(one->ai_addr, one->ai_addrlen, numeric, sizeof numeric, nullptr, 0, NI_NUMERICHOST);
    TcpAddress address;
    std::memcpy(&address.address_, one->ai_addr, address.size_ = one->ai_addrlen);
    address.host_ = numeric;
    address.port_ = port;
    // localhost also names ::1 where IPv6 is off.
    const int error = address.TryBind();
    if (error == EADDRNOTAVAIL || error == EAFNOSUPPORT) continue;
    if (std::ranges::count(addresses, address.host_, &TcpAddress::host_) != 0) continue;
    addresses.insert(one->ai_family == AF_INET ? addresses.begin() : addresses.end(), address);
  }
  if (addresses.empty()) return absl::InvalidArgumentError("it is no address of this machine");
  return addresses;
}

std::string TcpAddress::WithPort(int port) const {
  if (address_.ss_family == AF_INET) return absl::StrCat(host_, ":", port);
  return absl::StrCat("[", host_, "]:", port);
}

bool TcpAddress::IsLoopback() const { return host_.starts_with("127.") || host_ == "::1"; }

int TcpAddress::TryBind() const {
  const int probe = socket(address_.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return errno;
  const absl::Cleanup closer = [probe] { close(probe); };
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return bind(probe, reinterpret_cast<const sockaddr*>(&address_), size_) == 0 ? 0 : errno;
}

absl::Status TcpAddress::CheckFree() const {
  return absl::ErrnoToStatus(TryBind(), absl::StrCat("can't listen on ", WithPort(port_)));
}

absl::StatusOr<SocketLock> SocketLock::Acquire(const std::string& path) {
  const std::string failure = absl::StrCat("can't listen on unix:", Printable(path));
  const auto refuse = [&](const auto&... cause) {
    return absl::FailedPreconditionError(absl::StrCat(failure, ": ", cause...));
  };
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    return refuse("the path has ", path.size(), " bytes; the limit is ",
                  sizeof address.sun_path - 1);
  }
  path.copy(address.sun_path, path.size());
  struct stat existing;
  const bool exists = lstat(path.c_str(), &existing) == 0;
  if (exists && !S_ISSOCK(existing.st_mode)) return refuse("it exists, and is not a socket");

  SocketLock lock(open((path + ".lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (lock.file_ < 0) return absl::ErrnoToStatus(errno, failure + ": its .lock file");
  if (flock(lock.file_, LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK ? refuse("another randend is using it")
                                : absl::ErrnoToStatus(errno, failure);
  }
  if (exists && IsListening(address)) return refuse("another program is using it");
  return lock;
}

SocketLock::~SocketLock() {
  if (file_ >= 0) close(file_);
}

}  // namespace randen
