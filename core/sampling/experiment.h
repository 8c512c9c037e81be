#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/stream.h"
#include "core/keys/secret.h"

namespace randen {

// Assigns units to arms by weighted rendezvous hashing: for each unit the arms race, with times
// that depend on the unit and the arm's name alone. So the arms' order doesn't matter, and a change
// to one weight moves units only to or from that arm. Immutable, so any thread may use it.
class Experiment {
 public:
  struct Arm {
    std::string_view name;
    double weight;
  };

  // Names are neither empty nor repeated. Weights are finite, not negative and not all zero.
  static absl::StatusOr<Experiment> Create(Stream& stream, std::span<const Arm> arms);

  // Writes the position of each unit's arm. It costs one SipHash for each unit and arm.
  // `out` is as long as `units`.
  void Assign(std::span<const std::string_view> units, std::span<uint32_t> out) const;

 private:
  struct KeyedArm {
    uint8_t key[16];
    double weight;
    uint32_t position;
  };

  explicit Experiment(const Kernel& kernel) : kernel_(&kernel) {}

  const Kernel* kernel_;
  // Those that can win, by name.
  WipedVector<KeyedArm> arms_;
};

}  // namespace randen
