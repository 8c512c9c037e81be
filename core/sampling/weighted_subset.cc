// A race (Efraimidis and Spirakis): each index finishes at an exponential time over its weight,
// and the draws are the order of finishing.
#include "core/sampling/weighted_subset.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/keys/secret.h"
#include "core/randen/vectorized.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/math.h"
#include "core/sampling/ziggurat.h"
#include "core/status_macros.h"

namespace randen {
namespace {

constexpr uint64_t kNever = std::numeric_limits<uint64_t>::max();

struct [[gnu::packed]] Runner {
  uint64_t key;
  uint32_t index;
};

void InsertionSort(std::span<Runner> runners) {
  for (size_t i = 1; i < runners.size(); ++i) {
    const Runner runner = runners[i];
    size_t j = i;
    for (; j > 0 && runners[j - 1].key > runner.key; --j) runners[j] = runners[j - 1];
    runners[j] = runner;
  }
}

// A stable radix sort that stops once the first `needed` are in place. Random keys spread well,
// which makes it several times faster than std::partial_sort.
void SortFirst(std::span<Runner> runners, size_t needed, std::span<Runner> scratch) {
  constexpr size_t kFew = 24;
  if (runners.size() <= kFew) return InsertionSort(runners);
  uint64_t low = kNever, high = 0;
  for (const Runner& runner : runners) {
    low = std::min(low, uint64_t{runner.key});
    high = std::max(high, uint64_t{runner.key});
  }
  if (low == high) return;
  const int bucket_bits = std::min<int>(std::bit_width(runners.size()) + 1, 11);
  const int shift = std::max<int>(std::bit_width(high - low) - bucket_bits, 0);
  WipedVector<uint32_t> ends(((high - low) >> shift) + 1, 0);
  for (const Runner& runner : runners) ++ends[(runner.key - low) >> shift];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (const Runner& runner : runners) scratch[ends[(runner.key - low) >> shift]++] = runner;
  std::ranges::copy(scratch.first(runners.size()), runners.begin());

  size_t begin = 0;
  for (size_t bucket = 0; begin < needed; begin = ends[bucket++]) {
    const size_t size = ends[bucket] - begin;
    if (size > kFew)
      SortFirst(runners.subspan(begin, size), std::min(size, needed - begin), scratch);
  }
  InsertionSort(runners.first(begin));
}

// A key that at least `needed` keys don't exceed, and as a rule not many more.
uint64_t Cutoff(std::span<const uint64_t> keys, size_t needed) {
  // A key's top 13 bits are its exponent, so these buckets are 1/8 of a doubling wide.
  constexpr int kShift = 48;
  constexpr size_t kBuckets = size_t{1} << (64 - kShift);
  if (keys.size() < kBuckets / 8) return kNever - 1;
  WipedVector<uint32_t> counts(kBuckets, 0);
  for (const uint64_t key : keys) ++counts[key >> kShift];
  uint64_t bucket = 0;
  for (size_t below = 0; below < needed; ++bucket) below += counts[bucket];
  return (bucket << kShift) - 1;
}

absl::StatusOr<WipedVector<uint64_t>> FinishingKeys(Stream& stream,
                                                    std::span<const double> weights) {
  WipedVector<uint64_t> keys(weights.size());
  WipedVector<double> times(std::min<size_t>(weights.size(), kBlockValues));
  for (size_t first = 0; first < weights.size(); first += kBlockValues) {
    const size_t size = std::min(times.size(), weights.size() - first);
    RANDEN_RETURN_IF_ERROR(DrawExponential(stream, 1, first, std::span(times).first(size)));
    Vectorized(stream.kernel(), [size, time = times.data(), weight = &weights[first],
                                 key = &keys[first]]() RANDEN_INLINE {
      for (size_t i = 0; i < size; ++i) {
        key[i] = RaceKey(time[i], weight[i]) | (weight[i] <= 0 ? kNever : 0);
      }
    });
  }
  return keys;
}

absl::StatusOr<WipedVector<Runner>> Leaders(Stream& stream, std::span<const double> weights,
                                            size_t needed) {
  RANDEN_ASSIGN_OR_RETURN(const WipedVector<uint64_t> keys, FinishingKeys(stream, weights));
  const uint64_t cutoff = Cutoff(keys, needed);
  const size_t count = std::ranges::count_if(keys, [&](uint64_t key) { return key <= cutoff; });
  WipedVector<Runner> leaders(count + 1);
  Runner* next = leaders.data();
  for (size_t i = 0; i < keys.size(); ++i) {
    *next = {keys[i], static_cast<uint32_t>(i)};
    next += keys[i] <= cutoff;
  }
  leaders.pop_back();
  return leaders;
}

}  // namespace

template <class Index>
absl::Status DrawWeightedSubset(Stream& stream, std::span<const double> weights, uint64_t offset,
                                std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(CheckIndexWidth(weights.size() + 1, sizeof(uint32_t)));
  RANDEN_ASSIGN_OR_RETURN(const WeightSummary summary, CheckWeights(weights));
  RANDEN_RETURN_IF_ERROR(
      CheckSlice(offset, out.size(), summary.positive, "the number of weights above zero"));
  if (out.empty()) return absl::OkStatus();
  const size_t needed = offset + out.size();
  RANDEN_ASSIGN_OR_RETURN(WipedVector<Runner> leaders, Leaders(stream, weights, needed));
  if (leaders.size() < needed) return WeightsChangedError();
  WipedVector<Runner> scratch(leaders.size());
  SortFirst(leaders, needed, scratch);
  for (size_t k = 0; k < out.size(); ++k) out[k] = leaders[offset + k].index;
  return absl::OkStatus();
}

template absl::Status DrawWeightedSubset(Stream&, std::span<const double>, uint64_t,
                                         std::span<uint32_t>);
template absl::Status DrawWeightedSubset(Stream&, std::span<const double>, uint64_t,
                                         std::span<uint64_t>);

}  // namespace randen
