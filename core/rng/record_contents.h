// What a record holds under its seal. docs/reference/rng.md specifies it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/rng/call_log.h"
#include "core/rng/encoding.h"

namespace randen {

// A path is a blob for each name from the Rng down to a child. Records list them in this order,
// so a record doesn't depend on which thread came first.
struct PathOrder {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};

std::vector<std::string_view> NamesIn(std::string_view path);

// Such as "table"/"deck", or (root).
std::string DescribePath(std::string_view path);

// INVALID_ARGUMENT unless a child at this depth may have this name.
absl::Status CheckChildName(std::string_view name, size_t depth);

struct LoggedName {
  std::string_view path;
  const CallLog* log;
};

// `names` are those that have drawn, in PathOrder. What doesn't fit is written as sums.
void WriteContents(std::span<const LoggedName> names, ByteWriter& out);

// It points into the bytes that it was read from.
struct RecordContents {
  // Checks every name and call, so that its users need not.
  static absl::StatusOr<RecordContents> Read(std::string_view bytes);

  struct Name {
    std::string_view path;
    uint64_t draws = 0;
    // These cover the first `listed_draws`, and the sum stands for the rest.
    std::string_view runs;
    uint64_t listed_draws = 0;
    uint64_t sum = 0;
  };

  std::vector<Name> names;
  // The names that are left out, which all come after those.
  uint64_t other_names = 0;
  uint64_t other_draws = 0;
  uint64_t other_sum = 0;
};

}  // namespace randen
