// Distributions that are a function of one of the standard sequences of core/sampling. Those take
// the same words whatever the arguments are.
#include "absl/strings/str_cat.h"
#include "core/distributions/batch.h"
#include "core/distributions/functions.h"
#include "core/distributions/samplers.h"
#include "core/sampling/interval.h"
#include "core/sampling/uniform.h"
#include "core/sampling/ziggurat.h"
#include "core/status_macros.h"

namespace randen::samplers {
namespace {

// Replaces each value x with `function(x, its arguments...)`.
template <class... P, class Function>
absl::Status Transform(const Stream& stream, const Arguments& arguments, std::span<double> values,
                       Function function) {
  InBatches<P...>(stream.kernel(), arguments, [&](const Batch<P...>& batch, size_t first) {
    batch.Each([function, x = &values[first]](size_t i, P... p)
                   RANDEN_INLINE { x[i] = function(x[i], p...); });
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMaxAboveMin(const Arguments& arguments, size_t min, size_t max) {
  const auto low = arguments.column<double>(min), high = arguments.column<double>(max);
  for (size_t i = 0, end = low.each || high.each ? arguments.count : 1; i < end; ++i) {
    if (high[i] > low[i]) continue;
    return arguments.Invalid(max, i, absl::StrCat("above min, ", arguments.Text(min, i)));
  }
  return absl::OkStatus();
}

absl::Status CheckUniform(const Arguments& arguments) { return CheckMaxAboveMin(arguments, 0, 1); }

absl::Status Uniform(Stream& stream, const Arguments& arguments, uint64_t offset,
                     std::span<double> out) {
  if (arguments.once()) {
    return DrawUniform(stream, arguments.column<double>(0)[0], arguments.column<double>(1)[0],
                       offset, out);
  }
  RANDEN_RETURN_IF_ERROR(DrawUniform(stream, 0, 1, offset, out));
  return Transform<double, double>(stream, arguments, out,
                                   [](double unit, double min, double max)
                                       RANDEN_INLINE { return Interval(min, max).At(unit); });
}

absl::Status Normal(Stream& stream, const Arguments& arguments, uint64_t offset,
                    std::span<double> out) {
  if (arguments.once()) {
    return DrawNormal(stream, arguments.column<double>(0)[0], arguments.column<double>(1)[0],
                      offset, out);
  }
  // Adding minus zero changes nothing, not even the sign of a zero.
  RANDEN_RETURN_IF_ERROR(DrawNormal(stream, -0.0, 1, offset, out));
  return Transform<double, double>(stream, arguments, out,
                                   [](double z, double mean, double stddev)
                                       RANDEN_INLINE { return mean + stddev * z; });
}

absl::Status Exponential(Stream& stream, const Arguments& arguments, uint64_t offset,
                         std::span<double> out) {
  if (arguments.once()) return DrawExponential(stream, arguments.column<double>(0)[0], offset, out);
  RANDEN_RETURN_IF_ERROR(DrawExponential(stream, 1, offset, out));
  return Transform<double>(stream, arguments, out,
                           [](double z, double rate) RANDEN_INLINE { return z * (1 / rate); });
}

absl::Status Lognormal(Stream& stream, const Arguments& arguments, uint64_t offset,
                       std::span<double> out) {
  return LognormalFrom(Normal, stream, arguments, offset, out);
}

absl::Status LognormalFrom(Sampler<double>* normal, Stream& stream, const Arguments& arguments,
                           uint64_t offset, std::span<double> out) {
  RANDEN_RETURN_IF_ERROR(normal(stream, arguments, offset, out));
  ForEach(stream.kernel(), out.size(),
          [x = out.data()](size_t i) RANDEN_INLINE { x[i] = Positive(Exp(x[i])); });
  return absl::OkStatus();
}

}  // namespace randen::samplers
