#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "absl/status/status.h"

namespace randen {

// Fills a buffer with unpredictable bytes, or fails. It must be thread-safe.
using Entropy = std::function<absl::Status(std::span<uint8_t>)>;

// Reads getrandom(2), and fails with UNAVAILABLE. Nothing weaker ever stands in for it.
absl::Status OsEntropy(std::span<uint8_t> out);

}  // namespace randen
