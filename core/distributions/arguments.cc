#include "core/distributions/arguments.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/randen/dispatch.h"
#include "core/randen/vectorized.h"
#include "core/sampling/checks.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using Reals = std::span<const double>;
using Integers = std::span<const int64_t>;

bool IsArray(const Argument& argument) {
  return std::holds_alternative<Reals>(argument) || std::holds_alternative<Integers>(argument);
}

std::string Format(const Argument& argument, size_t index = 0) {
  if (const auto* reals = std::get_if<Reals>(&argument)) return FormatReal((*reals)[index]);
  if (const auto* real = std::get_if<double>(&argument)) return FormatReal(*real);
  const auto* integers = std::get_if<Integers>(&argument);
  return absl::StrCat(integers ? (*integers)[index] : std::get<int64_t>(argument));
}

template <class T>
absl::Status CheckArgument(const Arguments& arguments, size_t index, std::string_view type) {
  const Parameter& parameter = arguments.parameters[index];
  const auto refuse = [&](const auto&... why) {
    return absl::InvalidArgumentError(absl::StrCat(arguments.Name(index), why...));
  };
  const bool is_vector = parameter.type == Parameter::Type::kVector;
  const auto is_inside = [min = std::get<T>(parameter.min), max = std::get<T>(parameter.max)](T x)
                             RANDEN_INLINE { return (x >= min) & (x <= max); };
  size_t outside = 0;
  if (const auto* array = std::get_if<std::span<const T>>(&arguments.values[index])) {
    if (is_vector && array->empty()) return refuse(" is required");
    if (!is_vector && array->size() != arguments.count) {
      return refuse(" has ", array->size(), " entries; it must have one for each value, ",
                    arguments.count);
    }
    size_t inside = 0;
    Vectorized(BestKernel(), [&]() RANDEN_INLINE {
      size_t so_far = 0;
      for (const T x : *array) so_far += is_inside(x);
      inside = so_far;
    });
    if (inside == array->size()) return absl::OkStatus();
    outside = std::ranges::find_if_not(*array, is_inside) - array->begin();
  } else if (const T* number = std::get_if<T>(&arguments.values[index]); number && !is_vector) {
    if (is_inside(*number)) return absl::OkStatus();
  } else if (std::holds_alternative<std::monostate>(arguments.values[index])) {
    return refuse(" is required");
  } else {
    return refuse(" takes ", is_vector ? "a list of " : "", type);
  }
  return arguments.Invalid(
      index, outside, absl::StrCat("from ", Format(parameter.min), " to ", Format(parameter.max)));
}

// Probabilities that were computed in 32 bits pass.
double WithoutRounding(double p, double min) {
  const double clamped = std::clamp(p, 0.0, 1.0);
  return std::abs(p - clamped) <= 1e-6 && clamped >= min ? clamped : p;
}

void ClampProbabilities(Arguments& arguments, size_t index) {
  Argument& argument = arguments.values[index];
  const double min = std::get<double>(arguments.parameters[index].min);
  if (auto* number = std::get_if<double>(&argument)) *number = WithoutRounding(*number, min);
  if (auto* array = std::get_if<Reals>(&argument)) {
    auto copy = std::make_shared<std::vector<double>>(array->size());
    std::ranges::transform(*array, copy->begin(),
                           [min](double p) { return WithoutRounding(p, min); });
    *array = *copy;
    arguments.clamped = std::move(copy);
  }
}

absl::Status CheckReals(Arguments& arguments, size_t index) {
  absl::Status status = CheckArgument<double>(arguments, index, "reals");
  if (status.ok() || !arguments.parameters[index].probability) return status;
  ClampProbabilities(arguments, index);
  return CheckArgument<double>(arguments, index, "reals");
}

}  // namespace

absl::Status Arguments::Complete() {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (std::holds_alternative<std::monostate>(values[i])) values[i] = parameters[i].fallback;
    RANDEN_RETURN_IF_ERROR(parameters[i].type == Parameter::Type::kInteger
                               ? CheckArgument<int64_t>(*this, i, "integers")
                               : CheckReals(*this, i));
  }
  return absl::OkStatus();
}

bool Arguments::once() const {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].type != Parameter::Type::kVector && IsArray(values[i])) return false;
  }
  return true;
}

Arguments Arguments::Slice(size_t first, size_t size) const {
  Arguments slice = *this;
  slice.count = size;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].type == Parameter::Type::kVector) continue;
    if (auto* reals = std::get_if<Reals>(&slice.values[i])) *reals = reals->subspan(first, size);
    if (auto* integers = std::get_if<Integers>(&slice.values[i])) {
      *integers = integers->subspan(first, size);
    }
  }
  return slice;
}

std::string Arguments::Name(size_t parameter) const {
  return absl::StrCat(distribution, ".", parameters[parameter].name);
}

std::string Arguments::Text(size_t parameter, size_t index) const {
  return Format(values[parameter], index);
}

absl::Status Arguments::Invalid(size_t parameter, size_t index, std::string_view rule) const {
  // A number can be at odds with one entry of another parameter's column.
  const bool is_array = IsArray(values[parameter]);
  return absl::InvalidArgumentError(absl::StrCat(
      Name(parameter), is_array ? absl::StrCat("[", index, "]") : "", " is ",
      Text(parameter, index), "; ",
      is_array || once() ? "" : absl::StrCat("for value ", index, " "), "it must be ", rule));
}

absl::Status Arguments::CheckLength(size_t parameter, size_t limit) const {
  if (vector(parameter).size() <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Name(parameter), " has ", vector(parameter).size(),
                                                 " entries; the limit is ", limit));
}

}  // namespace randen
