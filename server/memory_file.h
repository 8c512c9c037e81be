#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace randen {

// A file on no disk, for a library in this process that wants a path.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(file_); }

  std::string path() const { return absl::StrCat("/proc/self/fd/", file_); }

  // A reader gets the old contents or the new, never a mix.
  absl::Status Replace(std::string_view contents) {
    const int next = Create();
    const absl::Cleanup closer = [next] { close(next); };
    const bool replaced = write(next, contents.data(), contents.size()) == std::ssize(contents) &&
                          dup3(next, file_, O_CLOEXEC) >= 0 && access(path().c_str(), R_OK) == 0;
    return replaced ? absl::OkStatus() : absl::ErrnoToStatus(errno, "can't write " + path());
  }

 private:
  static int Create() { return memfd_create("randend", MFD_CLOEXEC); }

  const int file_ = Create();
};

}  // namespace randen
