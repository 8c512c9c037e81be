// Chi-squared tests of fit. Seeds are fixed, and every kernel draws the same values, so a test
// gives the same score on every run and the best kernel serves for all.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/randen/dispatch.h"
#include "core/testing/streams.h"
#include "gtest/gtest.h"

namespace randen {

// A fair sampler scores further from zero than this about once in 10^9 seeds.
inline constexpr double kFarOut = 6;

// Counts outcomes in cells whose chances are in proportion to `weights`. A cell of weight zero
// must stay empty.
class Tally {
 public:
  explicit Tally(std::vector<double> weights)
      : weights_(std::move(weights)), counts_(weights_.size()) {}
  explicit Tally(size_t equal_cells) : Tally(std::vector<double>(equal_cells, 1)) {}

  void Add(size_t cell) { ++counts_.at(cell); }

  // The misfit in standard deviations (Wilson and Hilferty). Below zero is more even than chance.
  // `fixed_sums` is the number of independent sums of cells that can't vary.
  double Score(int fixed_sums = 1) const {
    const double scale = std::reduce(counts_.begin(), counts_.end(), 0.0) /
                         std::reduce(weights_.begin(), weights_.end());
    double chi_squared = 0, freedom = -fixed_sums;
    for (size_t cell = 0; cell < counts_.size(); ++cell) {
      if (weights_[cell] == 0 && counts_[cell] == 0) continue;
      const double expected = weights_[cell] * scale;
      chi_squared += std::pow(counts_[cell] - expected, 2) / expected;
      ++freedom;
    }
    const double variance = 2 / (9 * freedom);
    return (std::cbrt(chi_squared / freedom) - 1 + variance) / std::sqrt(variance);
  }

 private:
  std::vector<double> weights_;
  std::vector<uint64_t> counts_;
};

// Ignores Seek, so that each call of a sampler is independent of the last.
class EndlessStream : public Stream {
 public:
  EndlessStream() : Stream(BestKernel()) {}

  void Fill(std::span<uint8_t> out) override { source_->Fill(out); }
  void Seek(uint64_t, uint64_t) override {}
  size_t segment_bytes() const override { return source_->segment_bytes(); }

 private:
  std::unique_ptr<Stream> source_ = SeededStream(BestKernel());
};

}  // namespace randen

// Makes two tests of the function body that follows, which returns a Score. With `biased` false it
// draws from the real sampler, and must fit. With `biased` true it draws from a slightly wrong
// twin, and must not: that shows what the test is able to catch.
#define RANDEN_FIT_TEST(name)                                               \
  double name##Score(bool biased);                                          \
  TEST(name, Fits) { EXPECT_LT(std::abs(name##Score(false)), kFarOut); }    \
  TEST(name, ABiasedTwinDoesNot) { EXPECT_GT(name##Score(true), kFarOut); } \
  double name##Score(bool biased)
