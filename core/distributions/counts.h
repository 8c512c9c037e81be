// The Poisson, binomial and hypergeometric distributions are one family: the counts in a table of
// one, two or four cells, where the first cell decides the others. So one sampler serves all three.
//
// Beyond what sums.h asks, a Law has:
//
//   double variance;
//   double third, fourth;            those cumulants, over the variance
//   std::array<double, N> cells;     their means; those of even index rise with the count
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>

#include "core/distributions/guess.h"
#include "core/distributions/inversion.h"
#include "core/distributions/rejection.h"
#include "core/distributions/seeds.h"
#include "core/distributions/sums.h"
#include "core/distributions/table.h"
#include "core/randen/dispatch.h"

namespace randen {

// Hörmann's transformed rejection, for a large variance. A count's probability is a product of
// Poisson terms, one for each cell. Those are worked out from the distance to the mean, so nothing
// cancels, and the last digits of a huge count are as random as the first.
//
// The constants are those of his binomial method, BTRD, but `a` has no term in p, and the hat is
// scaled to the normal curve's peak. tests/quick/model/test_count_methods.py checks them for all
// three laws.
template <class Law>
RANDEN_INLINE inline Try<int64_t> TryLargeCount(uint64_t seed, int64_t round, const Law& law) {
  const double deviation = Sqrt(law.variance);
  const double b = 1.15 + 2.53 * deviation, a = 0.0248 * b - 0.08;
  const double whole = Floor(law.mean), part = law.mean - whole;

  const uint64_t word = WordOf(seed, 2 * round);
  const Height height = {word, WordOf(seed, 2 * round + 1)};
  const double u = Inside(word) - 0.5, stretch = 1 / (0.5 - Abs(u));
  const double step = Floor((2 * a * stretch + b) * u + (part + 0.5));

  bool possible = true;
  double loss = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < law.cells.size(); ++i) {
    const double over = i % 2 == 0 ? 0.5 + (step - part) : 0.5 - (step - part);
    const double z = law.cells[i] + over, t = over * (1 / law.cells[i]);
    possible &= t > -0.5;
    loss += z * LnExcess(t) + over * t - 1 / (24 * z);
  }
  const double hat = (2.83 * deviation + 1.5) / (a * (stretch * stretch) + b);
  const bool low_enough = height.IsSurelyBelow(0.92 - 4.2 / b);
  return {static_cast<int64_t>(law.Finish(ToInteger(whole) + ToInteger(step))),
          bool(possible & (Ln(height.value() * hat) <= -loss)),
          bool((Abs(u) <= 0.43) & low_enough)};
}

// The work of adding up one count's probabilities. It is seldom needed, but whoever knows the seed
// can choose arguments for which every guess is unsure.
inline uint64_t SumsWork(double variance) {
  return static_cast<uint64_t>(8 * Sqrt(Min(variance, kMediumVariance)));
}

// The cost of a count that takes `work` besides its sums. `variance(arguments...)` is the most that
// those sums can have.
template <class... P, class Variance>
NumberCost CountCost(const Arguments& arguments, uint64_t work, Variance variance) {
  if (arguments.once() || arguments.count == 0) return {.work = work, .bytes = 10};
  double total = 0;
  InBatches<P...>(BestKernel(), arguments, [&](const Batch<P...>& batch, size_t) {
    const Array<int32_t> array(batch.scratch);
    int32_t* const variances = array.get();
    batch.Each([=](size_t i, P... p) RANDEN_INLINE {
      const double own = variance(p...);
      variances[i] = static_cast<int32_t>(own < kMediumVariance ? own + 1 : 0);
    });
    total += std::reduce(variances, variances + batch.size);
  });
  // The root of the mean is at least the mean of the roots.
  return {.work = work + SumsWork(total / arguments.count), .bytes = 10};
}

// Serves the batches of one draw.
template <class Law, class... P>
class Counts {
 public:
  explicit Counts(size_t values) : values_(values) {}

  void operator()(const Batch<P...>& batch, int64_t* out) {
    if (batch.once && GuidedSums::Repays(values_)) {
      const Law law = LawOf(batch, 0);
      if (law.variance < kMediumVariance && GuidedSums::Repays(values_, law.variance)) {
        guided_.Prepare(
            [&](Sums& sums) { law.mean < kSmallMean ? sums.FromZero(law) : sums.FromTail(law); });
        return guided_.Find(batch.seeds, batch.size, out);
      }
    }
    const auto is_guessable = [](P... p) RANDEN_INLINE {
      const double variance = Law(p...).variance;
      return bool((variance >= kGuessableVariance) & (variance < kMediumVariance));
    };
    Split(batch, out, is_guessable, Guess, Define);
  }

 private:
  static Law LawOf(const Batch<P...>& batch, size_t i) {
    return std::apply([&](const P*... p) { return Law(p[batch.once ? 0 : i]...); },
                      batch.arguments);
  }

  static void Guess(const Batch<P...>& batch, int64_t* out) {
    const Array<uint8_t> sure(batch.scratch);
    batch.Each([out, sure = sure.get(), seeds = batch.seeds](size_t i, P... p) RANDEN_INLINE {
      const Try<int64_t> guess = GuessCount(seeds[i], Law(p...));
      out[i] = guess.value;
      sure[i] = guess.accepted;
    });
    Subset(batch, sure.get(), false).Draw(Define, out);
  }

  static void Define(const Batch<P...>& batch, int64_t* out) {
    Split(
        batch, out, [](P... p) RANDEN_INLINE { return Law(p...).mean < kSmallMean; },
        InvertSmall<Law, P...>,
        [](const Batch<P...>& rest, int64_t* to) {
          Split(
              rest, to, [](P... p) RANDEN_INLINE { return Law(p...).variance < kMediumVariance; },
              InvertMedium, RejectLarge);
        });
  }

  static void InvertMedium(const Batch<P...>& batch, int64_t* out) {
    // They are too large for the part of the stack that a draw wipes.
    const auto sums = std::make_unique_for_overwrite<Sums>();
    for (size_t i = 0; i < batch.size; ++i) {
      if (i == 0 || !batch.once) sums->FromTail(LawOf(batch, i));
      out[i] = sums->Find(batch.seeds[i]);
    }
  }

  static void RejectLarge(const Batch<P...>& batch, int64_t* out) {
    Reject<true>(batch, out, [](uint64_t seed, int64_t round, P... p) RANDEN_INLINE {
      return TryLargeCount(seed, round, Law(p...));
    });
  }

  size_t values_;
  GuidedSums guided_;
};

}  // namespace randen
