#include "client/python-engine/native/unit_column.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "client/python-engine/native/convert.h"

namespace randen::python {

std::string_view AsUnit(PyObject* object, Digits& digits) {
  if (const auto text = AsText(object)) return *text;
  const auto number = AsInteger(object);
  if (!number) return {};
  return {digits, std::to_chars(digits, std::end(digits), *number).ptr};
}

std::optional<Units> UnitColumn::Read(PyObject* object) {
  if (const auto integers = AsSpan<int64_t>(object)) return Units(*integers);
  if (PyList_CheckExact(object)) return Copy(object);
  if (!PyTuple_Check(object) || PyTuple_Size(object) != 2) return std::nullopt;
  const auto offsets = AsSpan<int64_t>(PyTuple_GetItem(object, 0));
  const auto text = AsBytes(PyTuple_GetItem(object, 1));
  if (!offsets || !text || offsets->empty() || offsets->front() < 0 ||
      std::cmp_greater(offsets->back(), text->size()) ||
      std::ranges::adjacent_find(*offsets, std::greater_equal()) != offsets->end()) {
    return std::nullopt;
  }
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the offsets give the ends.
  return Units(Units::Joined{text->data(), offsets->data()}, offsets->size() - 1);
}

std::optional<Units> UnitColumn::Copy(PyObject* list) {
  const size_t size = PyList_Size(list);
  offsets_.resize(size + 1);
  for (size_t i = 0; i < size; ++i) {
    Digits digits;
    const std::string_view unit = AsUnit(PyList_GetItem(list, i), digits);
    if (unit.empty()) return std::nullopt;
    offsets_[i + 1] = std::ssize(text_.append(unit));
  }
  return Units(Units::Joined{text_.data(), offsets_.data()}, size);
}

}  // namespace randen::python
