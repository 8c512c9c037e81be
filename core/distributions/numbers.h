// Draws from any distribution of the table:
//
//   const Argument arguments[] = {int64_t{20}, std::span<const double>(p)};
//   auto numbers = Numbers::Of(*FindDistribution("binomial"), arguments, p.size());
//   if (numbers.ok()) status = numbers->Draw(stream, offset, std::span<int64_t>(out));
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "core/distributions/arguments.h"
#include "core/distributions/table.h"
#include "core/engine/stream.h"

namespace randen {

// A distribution with checked arguments. It points to their arrays, which must outlive it and not
// change. Immutable, so any thread may use it. Every error is INVALID_ARGUMENT.
class Numbers {
 public:
  // Takes the arguments in the order of the parameters; those left off the end get their defaults.
  static absl::StatusOr<Numbers> Of(const Distribution& distribution,
                                    std::span<const Argument> arguments, size_t count);

  const Distribution& distribution() const { return *distribution_; }
  // With the defaults put in.
  const Arguments& arguments() const { return arguments_; }

  // The length of each value if it is a vector, or else 0.
  size_t dimension() const { return dimension_; }

  // The numbers in one value.
  size_t width() const { return dimension_ == 0 ? 1 : dimension_; }

  NumberCost cost() const;

  // The same for `count` of the values, from value `first` on. Columns are cut to match.
  Numbers Slice(size_t first, size_t count) const;

  // Whether every value can be rounded to a 32-bit real. Draw checks this too.
  absl::Status CheckSingle() const;

  // Writes the values at `offset` and after of the endless sequence that the stream decides. `out`
  // holds count * width() numbers: doubles or floats if the distribution gives reals.
  absl::Status Draw(Stream& stream, uint64_t offset, std::span<int64_t> out) const;
  absl::Status Draw(Stream& stream, uint64_t offset, std::span<double> out) const;
  absl::Status Draw(Stream& stream, uint64_t offset, std::span<float> out) const;

 private:
  Numbers(const Distribution& distribution, const Arguments& arguments);

  absl::Status CheckOutput(bool reals, uint64_t offset, size_t size) const;

  const Distribution* distribution_;
  Arguments arguments_;
  size_t dimension_ = 0;
};

}  // namespace randen
