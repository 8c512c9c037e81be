#include "core/keys/stack_wipes.h"

#include <sodium.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/keys/secret.h"

namespace randen {
namespace {

// A draw with columns goes deepest: about 10 KiB with AVX-512. No draw may use more
// than this, which core/requests/stack_test.cc checks.
constexpr size_t kUsedStackBytes = 12 << 10;

constinit thread_local MergedStackWipes* merging = nullptr;

}  // namespace

void WipeStack() {
  if (merging == nullptr) return sodium_stackzero(kUsedStackBytes);
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  merging->deepest_frame_ = std::min(merging->deepest_frame_, frame);
}

MergedStackWipes::MergedStackWipes() : outer_(std::exchange(merging, this)) {}

MergedStackWipes::~MergedStackWipes() {
  merging = outer_;
  // Stacks grow downwards on every CPU that we support.
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  sodium_stackzero(kUsedStackBytes + (frame - std::min(frame, deepest_frame_)));
}

}  // namespace randen
