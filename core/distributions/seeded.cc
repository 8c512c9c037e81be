// Most samplers take one seed for each number already. These stand in for those that read one value
// after another.
#include "core/distributions/seeded.h"

#include <vector>

#include "absl/base/no_destructor.h"
#include "core/distributions/batch.h"
#include "core/distributions/samplers.h"
#include "core/distributions/seeds.h"
#include "core/sampling/interval.h"

namespace randen {
namespace {

// `min + below(max - min + 1)`, from whole words.
int64_t IntegerOf(uint64_t seed, int64_t min, int64_t max) {
  const uint64_t last = static_cast<uint64_t>(max) - min, size = last + 1;
  for (int64_t round = 0;; ++round) {
    const uint64_t word = WordOf(seed, round);
    const __uint128_t product = __uint128_t{word} * last + word;
    // A full range rejects nothing. Its size is 0 here.
    const auto remainder = static_cast<uint64_t>(product);
    if (remainder >= size || remainder >= -size % size) {
      return static_cast<int64_t>(min + static_cast<uint64_t>(product >> 64));
    }
  }
}

absl::Status Integer(Stream& stream, const Arguments& arguments, uint64_t offset,
                     std::span<int64_t> out) {
  // No vector instruction multiplies whole words, so this goes one value at a time.
  FixedWords(stream, offset).Read(out.data(), out.size());
  const auto min = arguments.column<int64_t>(0), max = arguments.column<int64_t>(1);
  for (size_t i = 0; i < out.size(); ++i) out[i] = IntegerOf(out[i], min[i], max[i]);
  return absl::OkStatus();
}

absl::Status Bernoulli(Stream& stream, const Arguments& arguments, uint64_t offset,
                       std::span<int64_t> out) {
  return MapSeeds<double>(stream, arguments, offset, out,
                          [](uint64_t seed, double p) RANDEN_INLINE { return Inside(seed) < p; });
}

absl::Status Uniform(Stream& stream, const Arguments& arguments, uint64_t offset,
                     std::span<double> out) {
  return MapSeeds<double, double>(stream, arguments, offset, out,
                                  [](uint64_t seed, double min, double max) RANDEN_INLINE {
                                    return Interval(min, max).At(Fraction(seed));
                                  });
}

absl::Status Normal(Stream& stream, const Arguments& arguments, uint64_t offset,
                    std::span<double> out) {
  return MapSeeds<double, double>(stream, arguments, offset, out,
                                  [](uint64_t seed, double mean, double stddev) RANDEN_INLINE {
                                    return mean + stddev * Gauss(seed, WordOf(seed, 1));
                                  });
}

absl::Status Exponential(Stream& stream, const Arguments& arguments, uint64_t offset,
                         std::span<double> out) {
  return MapSeeds<double>(stream, arguments, offset, out,
                          [](uint64_t seed, double rate)
                              RANDEN_INLINE { return Wait(seed) * (1 / rate); });
}

absl::Status Lognormal(Stream& stream, const Arguments& arguments, uint64_t offset,
                       std::span<double> out) {
  return samplers::LognormalFrom(Normal, stream, arguments, offset, out);
}

absl::Status StandardNormals(Stream& stream, uint64_t offset, std::span<double> out) {
  const Distribution& normal = *FindDistribution("normal");
  return Normal(stream, {normal.name, normal.parameters, {0.0, 1.0}, out.size()}, offset, out);
}

absl::Status MultivariateNormal(Stream& stream, const Arguments& arguments, uint64_t offset,
                                std::span<double> out) {
  return samplers::MultivariateNormalFrom(StandardNormals, stream, arguments, offset, out);
}

NumberCost IntegerCost(const Arguments& arguments) {
  return {.work = 2, .bytes = samplers::IntegerCost(arguments).bytes};
}

NumberCost BernoulliCost(const Arguments&) { return {.work = 1, .bytes = 1}; }

// Units may repeat, so every vector may take the slowest path.
NumberCost MultinomialCost(const Arguments& arguments) {
  const NumberCost cost = samplers::MultinomialCost(arguments);
  return {.work = cost.work + cost.set_up_work / arguments.vector(1).size(), .bytes = cost.bytes};
}

std::vector<Distribution> SeededForms() {
  std::vector<Distribution> forms(Distributions().begin(), Distributions().end());
  const auto form = [&](std::string_view name) -> Distribution& {
    return forms[FindDistribution(name) - Distributions().data()];
  };
  form("integer").sampler = Integer;
  form("integer").cost_of = IntegerCost;
  form("bernoulli").sampler = Bernoulli;
  form("bernoulli").cost_of = BernoulliCost;
  form("uniform").sampler = Uniform;
  form("normal").sampler = Normal;
  form("exponential").sampler = Exponential;
  form("lognormal").sampler = Lognormal;
  form("multivariate_normal").sampler = MultivariateNormal;
  form("multinomial").cost_of = MultinomialCost;
  return forms;
}

}  // namespace

const Distribution& SeededForm(const Distribution& distribution) {
  static const absl::NoDestructor<std::vector<Distribution>> forms(SeededForms());
  return (*forms)[&distribution - Distributions().data()];
}

}  // namespace randen
