#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"

namespace randen {

// Memory that a draw fills and gRPC then sends as it is, with no copy. When its last reader lets
// go, it is wiped, and a large one is kept for reuse: new pages cost more than filling them.
class ReplyBuffer {
 public:
  // RESOURCE_EXHAUSTED if the system has no memory to give.
  static absl::StatusOr<ReplyBuffer> Allocate(size_t size);

  // The memory stays its owner's, and is not wiped.
  static ReplyBuffer Borrow(std::span<char> memory) { return {memory, false}; }

  // Gives the buffers that are kept for reuse back to the system.
  static void ReleaseIdle();

  // Uninitialised.
  template <class T>
  std::span<T> as() {
    return {reinterpret_cast<T*>(memory_.get()), memory_.get_deleter().size / sizeof(T)};
  }

  absl::Cord ToCord() &&;

 private:
  struct Recycler {
    void operator()(char* memory) const;
    size_t size;
    bool owned;
  };

  ReplyBuffer(std::span<char> memory, bool owned)
      : memory_(memory.data(), {memory.size(), owned}) {}

  std::unique_ptr<char, Recycler> memory_;
};

}  // namespace randen
