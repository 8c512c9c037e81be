#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/status_macros.h"

namespace randen {

struct Slice {
  // Values to skip. Sessions only.
  uint64_t offset = 0;
  // Default: to the end, if there is one.
  std::optional<uint64_t> count;
};

// Gets values piece by piece, each valid only during the call. An error ends the draw.
template <class T>
using Sink = absl::FunctionRef<absl::Status(std::span<const T>)>;

// The values of one draw, of which nothing is fetched until they are read. In a session every
// read sees the same values, so slices join up. Without one, every read is a new draw.
template <class T>
class [[nodiscard]] Sequence {
 public:
  using Reader = std::function<absl::Status(Slice, Sink<T>)>;

  explicit Sequence(Reader reader) : reader_(std::move(reader)) {}

  // Reads any number of values in constant memory.
  absl::Status ForEach(Slice slice, Sink<T> sink) const { return reader_(slice, sink); }

  absl::StatusOr<std::vector<T>> Take(uint64_t count, uint64_t offset = 0) const {
    std::vector<T> values;
    RANDEN_RETURN_IF_ERROR(ForEach({offset, count}, [&](std::span<const T> piece) {
      values.reserve(count);
      values.insert(values.end(), piece.begin(), piece.end());
      return absl::OkStatus();
    }));
    return values;
  }

  absl::StatusOr<T> First() const {
    RANDEN_ASSIGN_OR_RETURN(std::vector<T> values, Take(1));
    return std::move(values.front());
  }

 private:
  Reader reader_;
};

}  // namespace randen
