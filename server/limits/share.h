#pragma once

#include <chrono>
#include <cstdint>

namespace randen {

using Clock = std::chrono::steady_clock;

// On whose account something runs or is held. Whatever clients compete for is divided between
// callers first, and then between each caller's connections.
struct Share {
  static constexpr uint64_t kDaemon = 0;
  // All clients that are not known to be a caller.
  static constexpr uint64_t kStranger = 1;
  // The one caller of a daemon that has no callers file. Named callers have higher numbers.
  static constexpr uint64_t kEverybody = 2;

  bool operator==(const Share&) const = default;

  uint64_t caller = kDaemon;
  uint64_t connection = 0;
};

}  // namespace randen
