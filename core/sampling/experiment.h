#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine/stream.h"
#include "core/keys/key.h"
#include "core/keys/secret.h"
#include "core/sampling/sip_lanes.h"
#include "core/sampling/units.h"

namespace randen {

// Assigns units to arms, in one of two ways.
//
// By weights, it is weighted rendezvous hashing: for each unit the arms race, with times that
// depend on the unit and the arm's name alone. So the arms' order doesn't matter, and a change to
// one weight moves units only to or from that arm.
//
// By ranges, each unit has one place from 0 up to 100, whatever the arms. So a unit moves only if
// the range that holds its place does.
//
// Immutable, so any thread may use it.
class Experiment {
 public:
  // The places from `from` up to, but not including, `to`.
  struct Range {
    double from;
    double to;
  };
  struct Arm {
    std::string_view name;
    double weight = 0;
    std::optional<Range> range = std::nullopt;
  };

  // No name is empty. Either every arm has a range, and none overlap but by rounding; or none has,
  // no name is repeated, and the weights are finite, not negative and not all zero.
  static absl::StatusOr<Experiment> Create(Stream& stream, std::span<const Arm> arms);

  // Writes the position of each unit's arm, or the number of arms if no range holds it. A unit
  // costs one SipHash for each weight, or one for all ranges. `out` is as long as `units`.
  // Index is uint32_t or uint64_t.
  template <class Index>
  void Assign(const Units& units, std::span<Index> out) const;
  void Assign(std::span<const std::string_view> units, std::span<uint32_t> out) const {
    Assign(Units(units), out);
  }

 private:
  struct KeyedArm {
    std::array<uint8_t, 16> key;
    double weight;
    uint32_t position;
  };

  explicit Experiment(const Kernel& kernel) : kernel_(&kernel) {}

  absl::Status SetWeights(const Key& key, std::span<const Arm> arms);
  absl::Status SetRanges(const Key& key, std::span<const Arm> arms);
  void AssignByWeights(const SipLanes& units, std::span<uint32_t> out) const;
  void AssignByRanges(const SipLanes& units, std::span<uint32_t> out) const;

  const Kernel* kernel_;
  // Those that can win, by name.
  WipedVector<KeyedArm> arms_;
  // Its first half is the SipHash key that places a unit.
  Key place_key_;
  // The places are cut into stretches, in order: where each starts, and the position that it gives.
  std::vector<double> starts_;
  std::vector<uint32_t> positions_;
};

}  // namespace randen
