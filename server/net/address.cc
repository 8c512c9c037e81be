#include "server/net/address.h"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace randen {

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
    const bool bound = static_cast<bool>(BindTo(address.address_, address.size_));
    if (!bound && (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT)) continue;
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

std::string TcpAddress::NameOf(const Descriptor& bound) const {
  // An IPv4 address has its port in the same place.
  sockaddr_in6 address = {};
  socklen_t size = sizeof address;
  getsockname(bound.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return WithPort(ntohs(address.sin6_port));
}

bool TcpAddress::IsLoopback() const { return host_.starts_with("127.") || host_ == "::1"; }

Descriptor TcpAddress::BindTo(const sockaddr_storage& address, socklen_t size) {
  Descriptor bound(socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!bound) return bound;
  const int on = 1, off = 0;
  setsockopt(bound.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(bound.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  if (bind(bound.get(), reinterpret_cast<const sockaddr*>(&address), size) == 0) return bound;
  return Descriptor();
}

absl::StatusOr<Descriptor> TcpAddress::Bind() const {
  if (host_ == "0.0.0.0") {
    const sockaddr_in6 any = {.sin6_family = AF_INET6, .sin6_port = htons(port_)};
    sockaddr_storage both = {};
    std::memcpy(&both, &any, sizeof any);
    if (Descriptor bound = BindTo(both, sizeof any)) return bound;
  }
  if (Descriptor bound = BindTo(address_, size_)) return bound;
  return absl::ErrnoToStatus(errno, absl::StrCat("can't listen on ", WithPort(port_)));
}

}  // namespace randen
