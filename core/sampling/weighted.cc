#include "core/sampling/weighted.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/math.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// Finds the first running sum above a point. A guide table (Chen and Asau) says where to start
// looking; its size changes only the speed.
class RunningSums {
 public:
  RunningSums(std::span<const double> weights, double largest, size_t count)
      : sums_(std::make_unique_for_overwrite<double[]>(weights.size())),
        guide_(Buckets(weights.size(), count) + 2) {
    double sum = 0;
    // Dividing first keeps the sum finite.
    for (size_t i = 0; i < weights.size(); ++i) {
      sums_[i] = sum += std::min(std::max(0.0, weights[i] / largest), 1.0);
    }
    total_ = sum;
    if (!has_largest()) return;
    buckets_per_unit_ = static_cast<double>(guide_.size() - 2) / total_;
    for (size_t i = 0; i < weights.size(); ++i) guide_[Bucket(sums_[i]) + 1] = i + 1;
    uint32_t start = 0;
    for (uint32_t& entry : guide_) entry = start = std::max(start, entry);
  }

  bool has_largest() const { return total_ >= 1; }

  // Works in passes, so that the cache misses of many draws overlap.
  template <class Index>
  void Fill(Words<uint64_t>& words, std::span<Index> out) const {
    const double* const sums = sums_.get();
    while (!out.empty()) {
      const std::span<const uint64_t> ahead = words.Peek();
      const size_t size = std::min(ahead.size(), out.size());
      for (size_t k = 0; k < size; ++k) out[k] = guide_[Bucket(Point(ahead[k]))];
      for (size_t k = 0; k < size; ++k) {
        if (k + 32 < size) __builtin_prefetch(sums + out[k + 32]);
        const double point = Point(ahead[k]);
        size_t index = out[k];
        // Most searches end within two steps, which are cheaper taken than mispredicted.
        index += sums[index] <= point;
        index += sums[index] <= point;
        while (sums[index] <= point) ++index;
        out[k] = index;
      }
      words.Skip(size);
      out = out.subspan(size);
    }
  }

 private:
  // A search takes weights / buckets steps on average.
  static size_t Buckets(size_t weights, size_t count) {
    return std::clamp<size_t>(count, 1, std::max<size_t>(weights, 1024));
  }
  // Always below the total, so every search ends.
  double Point(uint64_t word) const { return Fraction(word) * total_; }
  int64_t Bucket(double point) const { return static_cast<int64_t>(point * buckets_per_unit_); }

  std::unique_ptr<double[]> sums_;
  std::vector<uint32_t> guide_;
  double total_;
  double buckets_per_unit_ = 0;
};

}  // namespace

template <class Index>
absl::Status DrawWeighted(Stream& stream, std::span<const double> weights, uint64_t offset,
                          std::span<Index> out) {
  RANDEN_RETURN_IF_ERROR(CheckIndexWidth(weights.size() + 1, sizeof(uint32_t)));
  RANDEN_ASSIGN_OR_RETURN(const WeightSummary summary, CheckWeights(weights));
  const RunningSums sums(weights, summary.largest, out.size() + offset % kBlockValues);
  if (!sums.has_largest()) return WeightsChangedError();
  return DrawInBlocks<uint64_t>(
      stream, offset, out,
      [&](Words<uint64_t>& words, std::span<Index> values) { sums.Fill(words, values); });
}

template absl::Status DrawWeighted(Stream&, std::span<const double>, uint64_t, std::span<uint32_t>);
template absl::Status DrawWeighted(Stream&, std::span<const double>, uint64_t, std::span<uint64_t>);

}  // namespace randen
