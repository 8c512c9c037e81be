// What the rows of the table point to.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "core/distributions/table.h"

namespace randen::samplers {

using Check = absl::Status(const Arguments&);
using CostOf = NumberCost(const Arguments&);

// integer.cc
Sampler<int64_t> Integer;
Check CheckInteger;
CostOf IntegerCost;

// bernoulli.cc
Sampler<int64_t> Bernoulli;
CostOf BernoulliCost;

// scaled.cc
Sampler<double> Uniform, Normal, Exponential, Lognormal;
absl::Status LognormalFrom(Sampler<double>* normal, Stream& stream, const Arguments& arguments,
                           uint64_t offset, std::span<double> out);
Check CheckUniform;
absl::Status CheckMaxAboveMin(const Arguments& arguments, size_t min, size_t max);

// inverses.cc
Sampler<double> StudentT, Weibull, Pareto, Laplace, Gumbel, Triangular;
Check CheckTriangular;

// gamma.cc
Sampler<double> Gamma, Beta, Dirichlet;
Check CheckDirichlet;

// truncated_normal.cc
Sampler<double> TruncatedNormal;
Check CheckTruncatedNormal;

// poisson.cc
inline constexpr double kMaxPoissonMean = 9.2e18;
Sampler<int64_t> Poisson, NegativeBinomial;
Check CheckNegativeBinomial;
CostOf PoissonCost, NegativeBinomialCost;

// binomial.cc
Sampler<int64_t> Binomial, Multinomial;
Check CheckMultinomial;
CostOf BinomialCost, MultinomialCost;

// hypergeometric.cc
Sampler<int64_t> Hypergeometric;
Check CheckHypergeometric;
CostOf HypergeometricCost;

// geometric.cc
Sampler<int64_t> Geometric;

// zipf.cc
Sampler<int64_t> Zipf;

// noise.cc
Sampler<int64_t> DiscreteLaplace, DiscreteGaussian;

// multivariate_normal.cc
Sampler<double> MultivariateNormal;
using StandardNormals = absl::Status(Stream& stream, uint64_t offset, std::span<double> out);
absl::Status MultivariateNormalFrom(StandardNormals* normals, Stream& stream,
                                    const Arguments& arguments, uint64_t offset,
                                    std::span<double> out);
Check CheckMultivariateNormal;
CostOf MultivariateNormalCost;

}  // namespace randen::samplers
