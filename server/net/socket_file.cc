#include "server/net/socket_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "core/keys/printable.h"

namespace randen {
namespace {

Descriptor NewSocket() {
  return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

bool IsListening(const sockaddr_un& address) {
  const Descriptor probe = NewSocket();
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace

SocketFile::~SocketFile() {
  if (IsInPlace()) unlink(path_.c_str());
}

bool SocketFile::IsInPlace() const {
  struct stat file;
  return lstat(path_.c_str(), &file) == 0 && file_ == std::pair(file.st_dev, file.st_ino);
}

absl::StatusOr<Descriptor> SocketFile::Bind() {
  const std::string failure = absl::StrCat("can't listen on unix:", Printable(path_));
  const auto refuse = [&](const auto&... cause) {
    return absl::FailedPreconditionError(absl::StrCat(failure, ": ", cause...));
  };
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path_.size() >= sizeof address.sun_path) {
    return refuse("the path has ", path_.size(), " bytes; the limit is ",
                  sizeof address.sun_path - 1);
  }
  path_.copy(address.sun_path, path_.size());
  struct stat file;
  const bool exists = lstat(path_.c_str(), &file) == 0;
  if (exists && !S_ISSOCK(file.st_mode)) return refuse("it exists, and is not a socket");

  // The lock's file may have gone with the socket's, so it is taken anew.
  lock_ =
      Descriptor(open((path_ + ".lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!lock_) return absl::ErrnoToStatus(errno, failure + ": its .lock file");
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK ? refuse("another randend is using it")
                                : absl::ErrnoToStatus(errno, failure);
  }
  if (exists && IsListening(address)) return refuse("another program is using it");

  unlink(path_.c_str());
  // Nobody can connect before the socket listens, and by then it has its mode.
  Descriptor bound = NewSocket();
  if (!bound || bind(bound.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path_.c_str(), mode_) != 0 || lstat(path_.c_str(), &file) != 0) {
    return absl::ErrnoToStatus(errno, failure);
  }
  file_ = {file.st_dev, file.st_ino};
  return bound;
}

}  // namespace randen
