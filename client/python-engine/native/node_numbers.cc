// The fast path for every distribution of the table. It knows none of them by name.
#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>
#include <vector>

#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/node.h"
#include "client/python-engine/native/unit_column.h"
#include "core/distributions/table.h"
#include "core/draws/per_unit.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/status_macros.h"

namespace randen::python {
namespace {

// A step between two looks for Ctrl-C takes some milliseconds.
constexpr uint64_t kWorkAtOnce = 1 << 22;

// Reads a number or an array of them. The length of a column goes to `column_size`.
template <class T>
bool Read(PyObject* object, const Parameter& parameter, std::optional<T> number, Argument& argument,
          std::optional<uint64_t>& column_size) {
  if (number) {
    argument = *number;
    return true;
  }
  const auto array = AsSpan<T>(object);
  if (!array) return false;
  argument = *array;
  if (parameter.type == Parameter::Type::kVector) return true;
  return std::exchange(column_size, array->size()).value_or(array->size()) == array->size();
}

template <class T>
absl::Status DrawSlice(const Numbers& numbers, Stream& stream, uint64_t offset, std::span<T> out) {
  if constexpr (std::is_same_v<T, bool>) {
    WipedVector<int64_t> wide(out.size());
    absl::Status status = numbers.Draw(stream, offset, wide);
    if (status.ok()) std::ranges::copy(wide, out.begin());
    return status;
  } else {
    return numbers.Draw(stream, offset, out);
  }
}

// Another thread may change a user's array after it has been checked, and a sampler that met a
// value out of its range might never end. So only copies are checked and drawn from. Columns are
// copied a block at a time, which stays in the cache.
class CopiedArguments {
 public:
  CopiedArguments(const Distribution& distribution, std::span<const Argument> given)
      : distribution_(distribution), given_(given) {}

  // For `count` values from `first` on. It lasts until the next call.
  absl::StatusOr<Numbers> Check(uint64_t first, uint64_t count) {
    for (size_t i = 0; i < given_.size(); ++i) {
      if (!Copy(i, first, count, reals_[i]) && !Copy(i, first, count, integers_[i])) {
        copies_[i] = given_[i];
      }
    }
    return Numbers::Of(distribution_, std::span(copies_).first(given_.size()), count);
  }

 private:
  template <class T>
  bool Copy(size_t parameter, uint64_t first, uint64_t count, std::vector<T>& copy) {
    const auto* const array = std::get_if<std::span<const T>>(&given_[parameter]);
    if (array == nullptr) return false;
    const bool is_column = distribution_.parameters[parameter].type != Parameter::Type::kVector;
    const std::span<const T> part = is_column ? array->subspan(first, count) : *array;
    copy.assign(part.begin(), part.end());
    copies_[parameter] = std::span<const T>(copy);
    return true;
  }

  const Distribution& distribution_;
  const std::span<const Argument> given_;
  std::array<Argument, kMaxParameters> copies_;
  std::array<std::vector<double>, kMaxParameters> reals_;
  std::array<std::vector<int64_t>, kMaxParameters> integers_;
};

// A draw whose arguments have been checked, but for columns of more than a block.
struct Job {
  template <class T>
  absl::Status Fill(std::span<T> out) const {
    const size_t width = numbers.width();
    const auto draw = [&](uint64_t first, uint64_t size) {
      const std::span<T> part = out.subspan(first * width, size * width);
      if (long_columns == nullptr) {
        return DrawSlice(size == count ? numbers : numbers.Slice(first, size), stream,
                         offset + first, part);
      }
      RANDEN_ASSIGN_OR_RETURN(const Numbers slice, long_columns->Check(first, size));
      return DrawSlice(slice, stream, offset + first, part);
    };
    if (work <= kLongWork && long_columns == nullptr) return draw(0, count);
    // Bools are drawn wide first, and that should stay in the cache.
    const NumberCost cost = numbers.cost();
    const uint64_t step_work = std::is_same_v<T, bool> ? 0 : kWorkAtOnce + 4 * cost.set_up_work;
    // A step that starts inside a block draws its earlier values again. Vectors have no blocks.
    const uint64_t block = numbers.dimension() == 0 ? kBlockValues : 1;
    const uint64_t blocks = step_work / (cost.work * width * block) + 1;
    const uint64_t most = std::min(blocks * block, long_columns ? kBlockValues : UINT64_MAX);
    return InSteps(work > kLongWork, offset, count, most, draw);
  }

  template <class T>
  Ref Array(bool counted) const {
    const npy_intp shape[] = {static_cast<npy_intp>(count),
                              static_cast<npy_intp>(numbers.dimension())};
    Ref array = NewArray<T>(std::span(shape + !counted, shape + 1 + (numbers.dimension() != 0)));
    if (array == nullptr) return nullptr;
    const absl::Status status = Fill(ElementsOf<T>(array.get()));
    return ResultOr(status, std::move(array));
  }

  template <class T, class Box>
  Ref Scalar(Box box) const {
    T value;
    const absl::Status status = Fill(std::span(&value, 1));
    return status.ok() ? Ref(box(value)) : ResultOr(status, nullptr);
  }

  const Numbers& numbers;
  CopiedArguments* long_columns;
  Stream& stream;
  uint64_t offset, count, work;
};

bool IsType(PyObject* object, PyTypeObject& type) {
  return object == reinterpret_cast<PyObject*>(&type);
}

}  // namespace

Ref Node::GetNumbers(PyObject* draw, PyObject* name, PyObject* count_object,
                     PyObject* offset_object, PyObject* dtype, PyObject* parameters) {
  const auto count = count_object == Py_None ? std::nullopt : AsUnsigned(count_object);
  const auto offset = AsUnsigned(offset_object);
  if (!offset || (!count && count_object != Py_None)) return None();
  return DrawNumbers(draw, name, count, *offset, nullptr, dtype, parameters);
}

Ref Node::NumbersPer(PyObject* draw, PyObject* name, PyObject* units_object, PyObject* dtype,
                     PyObject* parameters) {
  UnitColumn column;
  const auto units = column.Read(units_object);
  return units ? DrawNumbers(draw, name, units->size(), 0, &*units, dtype, parameters) : None();
}

Ref Node::DrawNumbers(PyObject* draw, PyObject* name, std::optional<uint64_t> given_count,
                      uint64_t offset, const Units* units, PyObject* dtype, PyObject* parameters) {
  const Distribution* distribution = FindDistribution(AsText(name).value_or(""));
  if (distribution == nullptr || !PyTuple_CheckExact(parameters) ||
      PyTuple_Size(parameters) != std::ssize(distribution->parameters)) {
    return None();
  }
  if (units != nullptr) distribution = &SeededForm(*distribution);
  std::array<Argument, kMaxParameters> arguments;
  std::optional<uint64_t> column_size;
  bool has_array = false;
  for (size_t i = 0; const Parameter& parameter : distribution->parameters) {
    PyObject* const object = PyTuple_GetItem(parameters, i);
    if (parameter.type == Parameter::Type::kInteger
            ? !Read(object, parameter, AsInteger(object), arguments[i], column_size)
            : !Read(object, parameter, AsReal(object), arguments[i], column_size)) {
      return None();
    }
    has_array |= !std::holds_alternative<double>(arguments[i]) &&
                 !std::holds_alternative<int64_t>(arguments[i]);
    ++i;
  }
  if (!given_count) given_count = column_size;
  if (column_size && column_size != given_count) return None();
  const uint64_t count = given_count.value_or(1);
  const bool reals = distribution->gives_reals();
  const bool single = reals && IsType(dtype, PyFloatArrType_Type);
  if (!Takes(count, count) || (reals && !single && !IsType(dtype, PyDoubleArrType_Type)))
    return None();

  const auto given = std::span(arguments).first(distribution->parameters.size());
  std::optional<CopiedArguments> copies;
  if (has_array) copies.emplace(*distribution, given);
  // The first block of long columns stands for the rest in the estimate of work.
  const bool long_columns = column_size > kBlockValues;
  const auto numbers = copies ? copies->Check(0, long_columns ? kBlockValues : count)
                              : Numbers::Of(*distribution, given, count);
  if (!numbers.ok() || !CheckSlice(offset, count).ok()) return None();
  const NumberCost cost = numbers->cost();
  const __uint128_t size = __uint128_t{count} * numbers->width();
  const __uint128_t work =
      cost.set_up_work + size * cost.work +
      (units != nullptr ? __uint128_t{count} * UnitStream::ExtraWork(*numbers) : 0);
  if (!Takes(work, 8 * size)) return None();
  const auto stream = units != nullptr
                          ? OpenNamedByPath({UnitStream::PurposeWord(*distribution)}, draw)
                          : Open(PurposeOf(*numbers), draw, offset);
  if (stream == nullptr) return None();
  std::optional<UnitStream> of_units;
  if (units != nullptr) of_units.emplace(*stream, *numbers, *units);

  const Job job = {
      *numbers, long_columns ? &*copies : nullptr, of_units ? *of_units : *stream, offset,
      count,    static_cast<uint64_t>(work)};
  const bool counted = given_count.has_value();
  const bool scalar = !counted && numbers->dimension() == 0;
  if (single) return scalar ? None() : job.Array<float>(counted);
  if (reals) return scalar ? job.Scalar<double>(PyFloat_FromDouble) : job.Array<double>(counted);
  if (IsType(dtype, PyBoolArrType_Type)) {
    return scalar ? job.Scalar<int64_t>(PyBool_FromLong) : job.Array<bool>(counted);
  }
  return scalar ? job.Scalar<int64_t>(PyLong_FromLongLong) : job.Array<int64_t>(counted);
}

}  // namespace randen::python
