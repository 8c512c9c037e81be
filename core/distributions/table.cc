#include "core/distributions/table.h"

#include <algorithm>

#include "core/distributions/functions.h"
#include "core/distributions/samplers.h"

namespace randen {
namespace {

constexpr Argument kRequired;

constexpr Parameter Real(std::string_view name, double min, double max,
                         Argument fallback = kRequired) {
  return {name, Parameter::Type::kReal, min, max, fallback};
}

constexpr Parameter Whole(std::string_view name, int64_t min, int64_t max = INT64_MAX,
                          Argument fallback = kRequired) {
  return {name, Parameter::Type::kInteger, min, max, fallback};
}

constexpr Parameter Vector(std::string_view name, double min, double max) {
  return {name, Parameter::Type::kVector, min, max, kRequired};
}

constexpr Parameter Probability(double min, Parameter::Type type = Parameter::Type::kReal) {
  return {.name = "p", .type = type, .min = min, .max = 1.0, .probability = true};
}

// These limits leave room for every intermediate result.
constexpr Parameter Location(std::string_view name, Argument fallback = 0.0) {
  return Real(name, -1e300, 1e300, fallback);
}
constexpr Parameter Spread(std::string_view name, Argument fallback = 1.0) {
  return Real(name, 0, 1e300, fallback);
}
constexpr Parameter AboveZero(std::string_view name, Argument fallback = kRequired) {
  return Real(name, 1e-300, 1e300, fallback);
}

constexpr Parameter kInteger[] = {Whole("min", INT64_MIN, INT64_MAX, int64_t{0}),
                                  Whole("max", INT64_MIN)};
constexpr Parameter kUniform[] = {Real("min", -kLargest, kLargest, 0.0),
                                  Real("max", -kLargest, kLargest, 1.0)};
constexpr Parameter kNormal[] = {Location("mean"), Spread("stddev")};
constexpr Parameter kExponential[] = {AboveZero("rate", 1.0)};
constexpr Parameter kBernoulli[] = {Probability(0)};
constexpr Parameter kLognormal[] = {Location("mu"), Spread("sigma")};
constexpr Parameter kGamma[] = {Spread("shape", kRequired), Spread("scale")};
constexpr Parameter kBeta[] = {AboveZero("alpha"), AboveZero("beta")};
constexpr Parameter kStudentT[] = {AboveZero("df")};
constexpr Parameter kShapeAndScale[] = {AboveZero("shape"), AboveZero("scale", 1.0)};
constexpr Parameter kLocationAndScale[] = {Location("location"), Spread("scale")};
constexpr Parameter kTriangular[] = {Location("min", kRequired), Location("mode", kRequired),
                                     Location("max", kRequired)};
constexpr Parameter kTruncatedNormal[] = {Location("mean"), AboveZero("stddev", 1.0),
                                          Real("min", -kInfinity, 1e300, -kInfinity),
                                          Real("max", -1e300, kInfinity, kInfinity)};
constexpr Parameter kPoisson[] = {Real("mean", 0, samplers::kMaxPoissonMean)};
constexpr Parameter kBinomial[] = {Whole("n", 0), Probability(0)};
constexpr Parameter kGeometric[] = {Probability(1e-17)};
constexpr Parameter kNegativeBinomial[] = {Spread("n", kRequired), Probability(1e-17)};
constexpr Parameter kHypergeometric[] = {Whole("good", 0, INT64_MAX / 2),
                                         Whole("bad", 0, INT64_MAX / 2), Whole("draws", 0)};
constexpr Parameter kZipf[] = {Spread("exponent", kRequired),
                               Whole("max", 1, INT64_MAX, int64_t{INT64_MAX})};
constexpr Parameter kDiscreteLaplace[] = {Real("scale", 1e-15, 1e15)};
constexpr Parameter kDiscreteGaussian[] = {Real("sigma", 1e-15, 1e15)};
constexpr Parameter kDirichlet[] = {Vector("alpha", 0, 1e300)};
constexpr Parameter kMultinomial[] = {Whole("n", 0), Probability(0, Parameter::Type::kVector)};
constexpr Parameter kMultivariateNormal[] = {Vector("mean", -1e300, 1e300),
                                             Vector("covariance", -1e300, 1e300)};

constexpr NumberCost Reals(uint64_t work) { return {.work = work, .bytes = 8}; }
constexpr NumberCost Integers(uint64_t work) { return {.work = work, .bytes = 10}; }

// Records of an Rng name a distribution by its place here, so new rows go at the end.
// clang-format off
constexpr Distribution kDistributions[] = {
    {.name = "integer", .parameters = kInteger, .sampler = samplers::Integer,
     .cost_of = samplers::IntegerCost, .check = samplers::CheckInteger},
    {.name = "uniform", .parameters = kUniform, .sampler = samplers::Uniform, .cost = Reals(1),
     .check = samplers::CheckUniform, .ends = {.low = 0, .high = 1, .without_high = true}},
    {.name = "normal", .parameters = kNormal, .sampler = samplers::Normal, .cost = Reals(1)},
    {.name = "exponential", .parameters = kExponential, .sampler = samplers::Exponential,
     .cost = Reals(1)},
    {.name = "bernoulli", .parameters = kBernoulli, .sampler = samplers::Bernoulli,
     .cost_of = samplers::BernoulliCost},

    {.name = "lognormal", .parameters = kLognormal, .sampler = samplers::Lognormal,
     .cost = Reals(2)},
    {.name = "gamma", .parameters = kGamma, .sampler = samplers::Gamma, .cost = Reals(4)},
    {.name = "beta", .parameters = kBeta, .sampler = samplers::Beta, .cost = Reals(8)},
    {.name = "student_t", .parameters = kStudentT, .sampler = samplers::StudentT, .cost = Reals(3)},
    {.name = "weibull", .parameters = kShapeAndScale, .sampler = samplers::Weibull,
     .cost = Reals(3)},
    {.name = "pareto", .parameters = kShapeAndScale, .sampler = samplers::Pareto, .cost = Reals(2),
     .ends = {.low = 1}},
    {.name = "laplace", .parameters = kLocationAndScale, .sampler = samplers::Laplace,
     .cost = Reals(1)},
    {.name = "gumbel", .parameters = kLocationAndScale, .sampler = samplers::Gumbel,
     .cost = Reals(2)},
    {.name = "triangular", .parameters = kTriangular, .sampler = samplers::Triangular,
     .cost = Reals(2), .check = samplers::CheckTriangular, .ends = {.low = 0, .high = 2}},
    {.name = "truncated_normal", .parameters = kTruncatedNormal,
     .sampler = samplers::TruncatedNormal, .cost = Reals(8),
     .check = samplers::CheckTruncatedNormal, .ends = {.low = 2, .high = 3}},

    {.name = "poisson", .parameters = kPoisson, .sampler = samplers::Poisson,
     .cost_of = samplers::PoissonCost},
    {.name = "binomial", .parameters = kBinomial, .sampler = samplers::Binomial,
     .cost_of = samplers::BinomialCost},
    {.name = "geometric", .parameters = kGeometric, .sampler = samplers::Geometric,
     .cost = Integers(3)},
    {.name = "negative_binomial", .parameters = kNegativeBinomial,
     .sampler = samplers::NegativeBinomial, .cost_of = samplers::NegativeBinomialCost,
     .check = samplers::CheckNegativeBinomial},
    {.name = "hypergeometric", .parameters = kHypergeometric, .sampler = samplers::Hypergeometric,
     .cost_of = samplers::HypergeometricCost, .check = samplers::CheckHypergeometric},
    {.name = "zipf", .parameters = kZipf, .sampler = samplers::Zipf, .cost = Integers(10)},

    {.name = "discrete_laplace", .parameters = kDiscreteLaplace,
     .sampler = samplers::DiscreteLaplace, .cost = Integers(40), .key_grade = true},
    {.name = "discrete_gaussian", .parameters = kDiscreteGaussian,
     .sampler = samplers::DiscreteGaussian, .cost = Integers(80), .key_grade = true},

    {.name = "dirichlet", .parameters = kDirichlet, .sampler = samplers::Dirichlet,
     .cost = Reals(6), .check = samplers::CheckDirichlet},
    {.name = "multinomial", .parameters = kMultinomial, .sampler = samplers::Multinomial,
     .cost_of = samplers::MultinomialCost, .check = samplers::CheckMultinomial},
    {.name = "multivariate_normal", .parameters = kMultivariateNormal,
     .sampler = samplers::MultivariateNormal, .cost_of = samplers::MultivariateNormalCost,
     .check = samplers::CheckMultivariateNormal},
};
// clang-format on

}  // namespace

std::span<const Distribution> Distributions() { return kDistributions; }

const Distribution* FindDistribution(std::string_view name) {
  const auto* const found = std::ranges::find(kDistributions, name, &Distribution::name);
  return found == std::end(kDistributions) ? nullptr : found;
}

}  // namespace randen
