#pragma once

#include <sys/types.h>

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/descriptor.h"

namespace randen {

// A Unix socket's path, and the sole right to it, which is a lock on PATH.lock. The file is removed
// with this object, unless it has become another's. Not thread-safe.
class SocketFile {
 public:
  SocketFile(std::string path, mode_t mode) : path_(std::move(path)), mode_(mode) {}
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

  const std::string& path() const { return path_; }

  // Makes the file, in place of one that a crash has left, and returns its socket.
  absl::StatusOr<Descriptor> Bind();

  // Whether the path leads to the socket that was bound last.
  bool IsInPlace() const;

 private:
  const std::string path_;
  const mode_t mode_;
  Descriptor lock_;
  std::pair<dev_t, ino_t> file_;
};

}  // namespace randen
