#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/distributions/batch.h"
#include "core/distributions/functions.h"
#include "core/distributions/samplers.h"
#include "core/keys/secret.h"
#include "core/sampling/runs.h"
#include "core/sampling/ziggurat.h"
#include "core/status_macros.h"

namespace randen::samplers {
namespace {

// Its covariance is then as large as any request.
constexpr size_t kMaxNormalDimension = 1000;

// How far correlations may be from symmetric and from semidefinite. Those that were computed in 32
// bits pass.
constexpr double kTolerance = 1e-6;

// What counts as rounding: an error in entry (i, j) of up to `tolerance` Scale(i) Scale(j).
struct Rounding {
  // The errors of many components add up.
  static Rounding OfEachComponent(size_t width) { return {.tolerance = kTolerance * Sqrt(width)}; }

  // A variance that is the difference of larger ones, as after conditioning, has their rounding.
  static Rounding OfWholeMatrix(std::span<const double> covariance, size_t width) {
    double least = 0, largest = 0;
    for (size_t i = 0; i < covariance.size(); i += width + 1) {
      least = Min(least, covariance[i]);
      largest = Max(largest, covariance[i]);
    }
    const bool single = std::ranges::all_of(covariance, [](double entry) {
      return Abs(entry) <= std::numeric_limits<float>::max() && static_cast<float>(entry) == entry;
    });
    return {.tolerance = OfEachComponent(width).tolerance,
            .padding = single ? largest : largest / 100,
            .pinned = Max(largest * 0x1p-40, -8 * least)};
  }

  double PaddedVariance(double variance) const { return Max(variance, 0) + padding; }
  double Scale(double variance) const { return Sqrt(PaddedVariance(variance)); }

  double tolerance = kTolerance;
  double padding = 0;
  // A component with no more variance than this comes out at its mean.
  double pinned = 0;
};

// Cholesky's method on the correlations, so that components of any size are treated alike. It takes
// the largest pivot first, and stops when only rounding is left, so the matrix may be singular.
//
// Each pivot's row moves to the front, so the open rows are those in the places from `rank_` on.
class Factor {
 public:
  Factor(const Kernel& kernel, std::span<const double> covariance, size_t width, Rounding rounding)
      : kernel_(kernel),
        covariance_(covariance),
        rounding_(rounding),
        width_(width),
        scales_(width),
        rows_(width) {
    for (size_t i = 0; i < width; ++i) {
      scales_[i] = rounding.Scale(Variance(i));
      rows_[i] = {i, Correlation(i, i)};
    }
    columns_.reserve(width * width);
  }

  // One column after another. Their products with themselves sum to the covariance.
  absl::StatusOr<std::vector<double>> Columns() && {
    while (rank_ < width_ && AddColumn()) ++rank_;
    for (size_t place = rank_; place < width_; ++place) {
      const auto is_rounding = [&](double entry) { return Abs(entry) <= rounding_.tolerance; };
      if (std::ranges::all_of(Unexplained(place), is_rounding)) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("multivariate_normal.covariance is not positive semidefinite: row ",
                       rows_[place].index, " is more correlated with the others than is possible"));
    }
    std::vector<double> by_place(width_);
    for (size_t first = 0; first < columns_.size(); first += width_) {
      std::copy_n(&columns_[first], width_, by_place.begin());
      for (size_t place = 0; place < width_; ++place) {
        const size_t i = rows_[place].index;
        columns_[first + i] = Variance(i) > rounding_.pinned ? by_place[place] * scales_[i] : 0;
      }
    }
    return std::move(columns_);
  }

 private:
  struct Row {
    size_t index;
    // The share of its variance that the columns so far don't account for.
    double left;
  };

  // False if only rounding is left.
  bool AddColumn() {
    const auto best = std::ranges::max_element(
        rows_.begin() + rank_, rows_.end(),
        [](Row a, Row b) { return a.left < b.left || (a.left == b.left && a.index > b.index); });
    const size_t from = best - rows_.begin();
    std::swap(rows_[rank_], rows_[from]);
    for (size_t first = 0; first < columns_.size(); first += width_) {
      std::swap(columns_[first + rank_], columns_[first + from]);
    }
    const double pivot = rows_[rank_].left, rounding = width_ * 0x1p-50;
    if (!(pivot > rounding)) return false;
    std::vector<double> column = Unexplained(rank_);
    // No true entry is larger than the pivot. A small pivot beside one is the input's rounding.
    const auto is_larger = [&](double entry) { return Abs(entry) > pivot + rounding; };
    if (pivot <= rounding_.tolerance && std::ranges::any_of(column, is_larger)) return false;
    const double root = Sqrt(pivot);
    for (size_t i = 0; i < column.size(); ++i) {
      column[i] /= root;
      rows_[rank_ + i].left -= column[i] * column[i];
    }
    columns_.resize(columns_.size() + rank_);
    columns_.insert(columns_.end(), column.begin(), column.end());
    return true;
  }

  double Variance(size_t i) const { return covariance_[i * width_ + i]; }

  double Correlation(size_t i, size_t j) const {
    const size_t row = std::max(i, j), column = std::min(i, j);
    const double entry = covariance_[row * width_ + column];
    if (entry == 0) return 0;
    return i == j ? entry / rounding_.PaddedVariance(entry)
                  : entry / scales_[row] / scales_[column];
  }

  // A row's correlations with the open rows, less what the columns so far account for.
  std::vector<double> Unexplained(size_t place) const {
    std::vector<double> rest(width_ - rank_);
    for (size_t i = 0; i < rest.size(); ++i) {
      rest[i] = Correlation(rows_[place].index, rows_[rank_ + i].index);
    }
    size_t k = 0;
    for (; k + 4 <= rank_; k += 4) Subtract<4>(k, place, rest);
    for (; k < rank_; ++k) Subtract<1>(k, place, rest);
    return rest;
  }

  // Several columns in one pass save loads and stores of `rest`.
  template <size_t kCount>
  void Subtract(size_t first_column, size_t place, std::span<double> rest) const {
    const double* const columns = &columns_[first_column * width_];
    std::array<double, kCount> own;
    for (size_t k = 0; k < kCount; ++k) own[k] = columns[k * width_ + place];
    ForEach(kernel_, rest.size(),
            [rest, own, open = columns + rank_, width = width_](size_t i) RANDEN_INLINE {
              double entry = rest[i];
#pragma GCC unroll 4
              for (size_t k = 0; k < kCount; ++k) entry -= own[k] * open[k * width + i];
              rest[i] = entry;
            });
  }

  const Kernel& kernel_;
  std::span<const double> covariance_;
  Rounding rounding_;
  size_t width_, rank_ = 0;
  std::vector<double> scales_, columns_;
  std::vector<Row> rows_;
};

// The strictest idea of rounding that fits is used, since a looser one loses small components.
absl::StatusOr<std::vector<double>> Factored(const Kernel& kernel,
                                             std::span<const double> covariance, size_t width) {
  for (const Rounding rounding : {Rounding(), Rounding::OfEachComponent(width)}) {
    auto columns = Factor(kernel, covariance, width, rounding).Columns();
    if (columns.ok()) return columns;
  }
  return Factor(kernel, covariance, width, Rounding::OfWholeMatrix(covariance, width)).Columns();
}

// Turns vectors of standard normal values into the results, with a vector in each lane.
void Correlate(const Kernel& kernel, std::span<const double> mean, std::span<const double> columns,
               std::span<double> values) {
  constexpr size_t kTile = 2 * kRun;
  const size_t width = mean.size(), rank = columns.size() / width;
  // Each component's factors, without the zeros at the end.
  std::vector<double> factors(columns.size());
  std::vector<size_t> lengths(width);
  for (size_t k = 0; k < rank; ++k) {
    for (size_t i = 0; i < width; ++i) {
      factors[i * rank + k] = columns[k * width + i];
      if (columns[k * width + i] != 0) lengths[i] = k + 1;
    }
  }
  WipedVector<double> tile(rank * kTile, 0);
  Vectorized(kernel, [&]() RANDEN_INLINE {
    for (size_t first = 0; first < values.size(); first += kTile * width) {
      double* const rows = &values[first];
      const size_t size = std::min(kTile, (values.size() - first) / width);
      for (size_t k = 0; k < rank; ++k) {
#pragma clang loop vectorize(disable)
        for (size_t row = 0; row < size; ++row) tile[k * kTile + row] = rows[row * width + k];
      }
      for (size_t i = 0; i < width; ++i) {
        Run<double> low = {}, high = {};
        for (size_t k = 0; k < lengths[i]; ++k) {
          low += factors[i * rank + k] * LoadRun(&tile[k * kTile]);
          high += factors[i * rank + k] * LoadRun(&tile[k * kTile + kRun]);
        }
        double results[kTile];
        StoreRun(mean[i] + low, results);
        StoreRun(mean[i] + high, results + kRun);
#pragma clang loop vectorize(disable)
        for (size_t row = 0; row < size; ++row) rows[row * width + i] = results[row];
      }
    }
  });
}

}  // namespace

absl::Status CheckMultivariateNormal(const Arguments& arguments) {
  RANDEN_RETURN_IF_ERROR(arguments.CheckLength(0, kMaxNormalDimension));
  const size_t width = arguments.vector(0).size();
  const std::span<const double> covariance = arguments.vector(1);
  if (covariance.size() != width * width) {
    return absl::InvalidArgumentError(absl::StrCat(arguments.Name(1), " has ", covariance.size(),
                                                   " entries; for a mean of ", width,
                                                   " it must have ", width * width));
  }
  const Rounding rounding = Rounding::OfWholeMatrix(covariance, width);
  std::vector<double> scales(width);
  for (size_t i = 0; i < width; ++i) {
    const size_t diagonal = i * width + i;
    if (covariance[diagonal] < -rounding.tolerance * rounding.padding) {
      return arguments.Invalid(1, diagonal, "at least 0, as a variance");
    }
    scales[i] = rounding.Scale(covariance[diagonal]);
    for (size_t j = 0; j < i; ++j) {
      const size_t below = i * width + j, above = j * width + i;
      const double largest = scales[i] * scales[j];
      if (Abs(covariance[below] - covariance[above]) > rounding.tolerance * largest) {
        return arguments.Invalid(
            1, below,
            absl::StrCat("equal to entry ", above, ", ", arguments.Text(1, above),
                         ", for a symmetric matrix"));
      }
      if (Abs(covariance[below]) > (1 + rounding.tolerance) * largest) {
        return arguments.Invalid(1, below,
                                 "at most the product of its two standard deviations in magnitude, "
                                 "for a positive semidefinite matrix");
      }
    }
  }
  return absl::OkStatus();
}

NumberCost MultivariateNormalCost(const Arguments& arguments) {
  const uint64_t width = arguments.vector(0).size();
  return {.work = 2 + width / 32,
          .set_up_work = width * width * (width / 128 + 8),
          .scratch_bytes = 3 * sizeof(double) * width * width};
}

absl::Status MultivariateNormal(Stream& stream, const Arguments& arguments, uint64_t offset,
                                std::span<double> out) {
  const auto normals = [](Stream& from, uint64_t first, std::span<double> to) {
    return DrawNormal(from, 0, 1, first, to);
  };
  return MultivariateNormalFrom(normals, stream, arguments, offset, out);
}

absl::Status MultivariateNormalFrom(StandardNormals* normals, Stream& stream,
                                    const Arguments& arguments, uint64_t offset,
                                    std::span<double> out) {
  const std::span<const double> mean = arguments.vector(0);
  RANDEN_ASSIGN_OR_RETURN(const std::vector<double> columns,
                          Factored(stream.kernel(), arguments.vector(1), mean.size()));
  RANDEN_RETURN_IF_ERROR(normals(stream, offset * mean.size(), out));
  Correlate(stream.kernel(), mean, columns, out);
  return absl::OkStatus();
}

}  // namespace randen::samplers
