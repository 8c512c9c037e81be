// The parameters of a distribution, and the arguments that a caller gives for them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace randen {

// Nothing, which means the default; one number; or an array, which is not copied. For a parameter
// that is one number, an array is a column: it has an entry for each value that is drawn.
using Argument = std::variant<std::monostate, double, int64_t, std::span<const double>,
                              std::span<const int64_t>>;

struct Parameter {
  enum class Type { kReal, kInteger, kVector };

  std::string_view name;
  Type type;
  // The range, with both ends. These are int64_t for an integer, and otherwise double.
  Argument min, max;
  // The default. Nothing if the parameter is required.
  Argument fallback;
  // Whether it is a probability, which rounding may have taken just past 0 or 1.
  bool probability = false;
};

inline constexpr size_t kMaxParameters = 4;

// The longest vector, so that one always fits in a reply.
inline constexpr size_t kMaxDimension = 400'000;

// Reads one number and a column alike.
template <class T>
struct Column {
  T operator[](size_t value) const { return data[each ? value : 0]; }

  const T* data;
  bool each;
};

// The arguments for `count` values, in the order of the parameters.
struct Arguments {
  // Puts in the defaults, and checks each argument's type, length and range. A probability that
  // is within 1e-6 outside 0 to 1 becomes the nearer of those.
  absl::Status Complete();

  // Whether no argument is a column.
  bool once() const;

  template <class T>
  Column<T> column(size_t parameter) const {
    if (const T* number = std::get_if<T>(&values[parameter])) return {number, false};
    return {std::get<std::span<const T>>(values[parameter]).data(), true};
  }

  std::span<const double> vector(size_t parameter) const {
    return std::get<std::span<const double>>(values[parameter]);
  }

  // Those of `size` values, from value `first` on.
  Arguments Slice(size_t first, size_t size) const;

  // Such as "gamma.shape".
  std::string Name(size_t parameter) const;

  // The argument's number, or entry `index` of its array.
  std::string Text(size_t parameter, size_t index) const;

  // Such as "gamma.shape[7] is -1; it must be " and then `rule`.
  absl::Status Invalid(size_t parameter, size_t index, std::string_view rule) const;

  absl::Status CheckLength(size_t parameter, size_t limit) const;

  std::string_view distribution;
  std::span<const Parameter> parameters;
  std::array<Argument, kMaxParameters> values;
  size_t count;
  // The copy that `values` refers to, if an array of probabilities had to be changed.
  std::shared_ptr<const std::vector<double>> clamped = nullptr;
};

}  // namespace randen
