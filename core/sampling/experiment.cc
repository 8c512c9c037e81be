#include "core/sampling/experiment.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/keys/hash.h"
#include "core/keys/key.h"
#include "core/randen/vectorized.h"
#include "core/sampling/checks.h"
#include "core/sampling/math.h"
#include "core/status_macros.h"

namespace randen {
namespace {

absl::StatusOr<std::vector<uint32_t>> PositionsByName(std::span<const Experiment::Arm> arms) {
  std::vector<uint32_t> order(arms.size());
  std::iota(order.begin(), order.end(), 0);
  const auto name = [&](uint32_t position) { return arms[position].name; };
  std::ranges::stable_sort(order, {}, name);
  if (const auto twin = std::ranges::adjacent_find(order, {}, name); twin != order.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("arms[", twin[1], "].name is a duplicate of arms[", twin[0], "].name"));
  }
  return order;
}

// How far rounding, even in 32 bits, may have moved the end of a range.
constexpr double kSlack = 1e-4;

absl::Status CheckBounds(const Experiment::Range& range, size_t position) {
  const auto is_inside = [](double end) { return end >= -kSlack && end <= 100 + kSlack; };
  if (is_inside(range.from) && is_inside(range.to) && range.from <= range.to + kSlack) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("arms[", position, "].range is from ", FormatReal(range.from), " to ",
                   FormatReal(range.to), "; it must rise, and lie within 0 to 100"));
}

}  // namespace

absl::StatusOr<Experiment> Experiment::Create(Stream& stream, std::span<const Arm> arms) {
  const bool by_ranges = !arms.empty() && arms[0].range.has_value();
  for (size_t i = 0; i < arms.size(); ++i) {
    if (arms[i].name.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("arms[", i, "].name is empty"));
    }
    if (arms[i].range.has_value() != by_ranges || (by_ranges && arms[i].weight != 0)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "arms[", i, "] mixes weights and ranges; give every arm a weight, or every arm a range"));
    }
  }
  Key key;
  stream.Seek(0, 0);
  stream.Fill(key.bytes);
  Experiment experiment(stream.kernel());
  RANDEN_RETURN_IF_ERROR(by_ranges ? experiment.SetRanges(key, arms)
                                   : experiment.SetWeights(key, arms));
  return experiment;
}

absl::Status Experiment::SetWeights(const Key& key, std::span<const Arm> arms) {
  std::vector<double> weights;
  weights.reserve(arms.size());
  for (const Arm& arm : arms) weights.push_back(arm.weight);
  RANDEN_RETURN_IF_ERROR(CheckWeights(weights, "arms", ".weight").status());
  RANDEN_ASSIGN_OR_RETURN(const std::vector<uint32_t> order, PositionsByName(arms));
  for (const uint32_t position : order) {
    if (arms[position].weight <= 0) continue;
    KeyedArm& arm = arms_.emplace_back(KeyedArm{{}, arms[position].weight, position});
    const auto digest = Hash(key.bytes).Field("arm").Field(arms[position].name).Finish<Key>();
    std::memcpy(arm.key.data(), digest.bytes, arm.key.size());
  }
  return absl::OkStatus();
}

absl::Status Experiment::SetRanges(const Key& key, std::span<const Arm> arms) {
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < arms.size(); ++i) {
    RANDEN_RETURN_IF_ERROR(CheckBounds(*arms[i].range, i));
    if (arms[i].range->from < arms[i].range->to) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return arms[i].range->from; });
  const auto no_arm = static_cast<uint32_t>(arms.size());
  starts_ = {0};
  positions_ = {no_arm};
  for (const uint32_t position : order) {
    const auto [from, to] = *arms[position].range;
    if (from < starts_.back() - kSlack) {
      return absl::InvalidArgumentError(absl::StrCat("arms[", position, "].range overlaps arms[",
                                                     positions_.end()[-2], "].range from ",
                                                     FormatReal(from)));
    }
    if (to <= starts_.back()) continue;
    starts_.insert(starts_.end(), {std::max(from, starts_.back()), to});
    positions_.insert(positions_.end(), {position, no_arm});
  }
  place_key_ = Hash(key.bytes).Field("place").Finish<Key>();
  return absl::OkStatus();
}

template <class Index>
void Experiment::Assign(const Units& units, std::span<Index> out) const {
  for (size_t first = 0; first < out.size(); first += SipLanes::kMaxUnits) {
    uint32_t arms[SipLanes::kMaxUnits];
    const std::span some(arms, std::min(std::size(arms), out.size() - first));
    const SipLanes lanes(*kernel_, units.Slice(first, some.size()), SipLanes::Spelling::kText);
    starts_.empty() ? AssignByWeights(lanes, some) : AssignByRanges(lanes, some);
    std::ranges::copy(some, out.begin() + first);
  }
}

template void Experiment::Assign(const Units&, std::span<uint32_t>) const;
template void Experiment::Assign(const Units&, std::span<uint64_t>) const;

void Experiment::AssignByRanges(const SipLanes& units, std::span<uint32_t> out) const {
  uint64_t hashes[SipLanes::kMaxUnits];
  units.Hash(std::span(place_key_.bytes).first<16>(), hashes);
  for (size_t i = 0; i < out.size(); ++i) {
    const double place = Fraction(hashes[i]) * 100;
    // A search with no branches, since a random place would make the CPU guess wrong.
    size_t stretch = 0;
    for (size_t left = starts_.size(); left > 1; left -= left / 2) {
      stretch += starts_[stretch + left / 2] <= place ? left / 2 : 0;
    }
    out[i] = positions_[stretch];
  }
}

void Experiment::AssignByWeights(const SipLanes& units, std::span<uint32_t> out) const {
  uint64_t hashes[SipLanes::kMaxUnits], best[SipLanes::kMaxUnits];
  std::fill_n(best, out.size(), std::numeric_limits<uint64_t>::max());
  for (const KeyedArm& arm : arms_) {
    units.Hash(arm.key, hashes);
    Vectorized(*kernel_, [&, size = out.size(), weight = arm.weight, position = arm.position,
                          winner = out.data()]() RANDEN_INLINE {
      for (size_t i = 0; i < size; ++i) {
        const uint64_t key = RaceKey(InverseExponential(hashes[i]), weight);
        winner[i] = key < best[i] ? position : winner[i];
        best[i] = std::min(best[i], key);
      }
    });
  }
}

}  // namespace randen
