#include "server/net/socket.h"

#include <netdb.h>
#include <openssl/err.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

#include "core/keys/secret.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// One Write sends about this much at most, to leave the loop to others in time.
constexpr size_t kWriteBytes = 256 << 10;

absl::Status Closed() { return absl::UnavailableError("the client closed the connection"); }

// Turns the result of a system call into a count of bytes.
absl::StatusOr<size_t> PlainResult(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && errno == EAGAIN) return 0;
  return Closed();
}

void Drop(std::span<std::string_view>& pieces, size_t bytes) {
  for (; !pieces.empty() && pieces.front().size() <= bytes; pieces = pieces.subspan(1)) {
    bytes -= pieces.front().size();
  }
  if (bytes > 0) pieces.front().remove_prefix(bytes);
}

}  // namespace

Socket::Socket(Descriptor descriptor, openssl::Session tls, Budget& memory)
    : descriptor_(std::move(descriptor)),
      tls_(std::move(tls)),
      backlog_(descriptor_.get(), memory) {
  if (tls_) SSL_set_fd(tls_.get(), descriptor_.get());
}

void Socket::NoteEvents(uint32_t events) {
  broken_ |= (events & (EPOLLHUP | EPOLLERR)) != 0;
  hung_up_ |= (events & EPOLLRDHUP) != 0 || broken_;
  // TLS may have to send before it can receive.
  may_have_input_ |= (events & EPOLLIN) != 0 || hung_up_ || (tls_ && full_);
  may_have_room_ = true;
}

template <class Step>
absl::StatusOr<size_t> Socket::TlsStep(Step step) {
  // Errors belong to the thread. One that any earlier call left would be taken for this socket's.
  if (ERR_peek_error() != 0) ERR_clear_error();
  const int result = step(tls_.get());
  if (result > 0) return result;
  const int error = SSL_get_error(tls_.get(), result);
  full_ |= error == SSL_ERROR_WANT_WRITE;
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
  const int64_t verdict = SSL_get_verify_result(tls_.get());
  const char* const reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                                  : ERR_reason_error_string(ERR_peek_error());
  if (error != SSL_ERROR_SSL) return Closed();
  return absl::UnauthenticatedError(absl::NullSafeStringView(reason));
}

std::string Socket::PeerHost() const {
  sockaddr_storage storage = {};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST] = "";
  getpeername(descriptor_.get(), address, &size);
  getnameinfo(address, size, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
  return host;
}

absl::StatusOr<bool> Socket::Handshake() {
  full_ = false;
  char first = 0;
  RANDEN_ASSIGN_OR_RETURN(
      const size_t done,
      tls_ ? TlsStep(SSL_accept) : PlainResult(recv(descriptor_.get(), &first, 1, MSG_PEEK)));
  if (done == 0 && hung_up_) return Closed();
  return done != 0;
}

bool Socket::answered_hello() const {
  return tls_ && BIO_number_written(SSL_get_wbio(tls_.get())) > 0;
}

absl::StatusOr<size_t> Socket::Read(std::span<char> buffer) {
  may_have_input_ = false;
  const auto decrypt = [&](SSL* tls) { return SSL_read(tls, buffer.data(), buffer.size()); };
  RANDEN_ASSIGN_OR_RETURN(
      const size_t got,
      tls_ ? TlsStep(decrypt)
           : PlainResult(recv(descriptor_.get(), buffer.data(), buffer.size(), 0)));
  // A short read has emptied a plain socket, which saves asking again.
  may_have_input_ = got == buffer.size() || (got > 0 && (hung_up_ || tls_));
  return got;
}

absl::StatusOr<size_t> Socket::Write(Output& data, Share share) {
  size_t left = 0, total = 0;
  for (const std::string_view piece : data) left += piece.size();
  std::span<std::string_view> rest(data);
  for (full_ = false; left > 0 && total < kWriteBytes && !full_;) {
    size_t sent = 0;
    if (const size_t most = backlog_.Allow(left, share); most > 0) {
      RANDEN_ASSIGN_OR_RETURN(sent, tls_ ? WriteRecord(rest, most) : WritePlain(rest, most));
    }
    full_ = sent == 0;
    backlog_.NoteSent(sent);
    Drop(rest, sent);
    left -= sent;
    total += sent;
  }
  may_have_room_ = !full_;
  if (left == 0) {
    data.clear();
    backlog_.Settle();
  } else {
    data.erase(data.begin(), data.end() - rest.size());
  }
  return total;
}

absl::StatusOr<size_t> Socket::WritePlain(Pieces pieces, size_t most) {
  iovec vectors[256];
  msghdr message = {.msg_iov = vectors};
  // Going past kWriteBytes lets a chunk's last bytes go with the rest, and saves a system call.
  for (size_t left = std::min(most, 2 * kWriteBytes);
       left > 0 && message.msg_iovlen < std::size(vectors); ++message.msg_iovlen) {
    const std::string_view piece = pieces[message.msg_iovlen].substr(0, left);
    vectors[message.msg_iovlen] = {const_cast<char*>(piece.data()), piece.size()};
    left -= piece.size();
  }
  return PlainResult(sendmsg(descriptor_.get(), &message, MSG_NOSIGNAL));
}

absl::StatusOr<size_t> Socket::WriteRecord(Pieces pieces, size_t most) {
  char record[SSL3_RT_MAX_PLAIN_LENGTH];
  const size_t size = std::min(most, sizeof record);
  for (size_t i = 0, copied = 0; copied < size; ++i) {
    copied += pieces[i].copy(record + copied, size - copied);
  }
  const absl::StatusOr<size_t> sent =
      TlsStep([&](SSL* tls) { return SSL_write(tls, record, size); });
  Wipe(record, size);
  return sent;
}

void Socket::AbandonOutput() {
  const linger at_once = {.l_onoff = 1, .l_linger = 0};
  setsockopt(descriptor_.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

void Socket::EndOutput() {
  if (tls_) SSL_shutdown(tls_.get());
  tls_.reset();
  shutdown(descriptor_.get(), SHUT_WR);
}

}  // namespace randen
