#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/descriptor.h"
#include "client/cli/huge_buffer.h"
#include "core/keys/secret.h"

namespace randen::cli {

// This many bytes after the text that Input hands out may be read too, and mean nothing.
inline constexpr size_t kReadablePadding = 64;

std::string_view WithoutBom(std::string_view text);

// A file or a pipe, read once. A last line gets the delimiter that it lacks.
class Input {
 public:
  // The entries of a list that people write, such as weights or units.
  struct Entry {
    std::string_view text;
    uint64_t line;
  };

  // "-" is standard input, which can be opened once.
  static absl::StatusOr<Input> Open(std::string_view path);

  const std::string& name() const { return name_; }
  const struct stat& file_status() const { return file_status_; }

  // Returns the text's size.
  absl::StatusOr<size_t> ReadAll(char delimiter, HugeBuffer<char>& text);

  // Hands out whole lines, many at a time, in memory that grows with the longest alone.
  absl::Status ReadBlocks(char delimiter, absl::FunctionRef<absl::Status(std::string_view)> use);

  // Hands out the lines of UTF-8 text without BOMs, blank lines or white space around them.
  absl::Status ReadEntries(absl::FunctionRef<absl::Status(std::span<const Entry>)> use);

  // For tokens and shares, up to 1 MiB.
  absl::StatusOr<WipedVector<char>> ReadSecret();

  // INVALID_ARGUMENT: "NAME, line N: `problem`".
  absl::Status LineError(uint64_t line, std::string_view problem) const;

 private:
  Input(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  // Returns 0 at the end.
  absl::StatusOr<size_t> Read(char* out, size_t most);

  Descriptor file_;
  std::string name_;
  struct stat file_status_ = {};
};

}  // namespace randen::cli
