// The fast path for experiments.
#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/node.h"
#include "core/requests/limits.h"
#include "core/sampling/experiment.h"

namespace randen::python {
namespace {

using Arms = absl::InlinedVector<Experiment::Arm, 8>;

// Reads {name: weight} or {name: (from, to)}. The names point into the dict's keys.
std::optional<Arms> AsArms(PyObject* dict) {
  if (!PyDict_CheckExact(dict) || PyDict_Size(dict) > Py_ssize_t{kMaxArms}) return std::nullopt;
  Arms arms;
  PyObject *key = nullptr, *value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
    const auto name = AsText(key);
    if (!name) return std::nullopt;
    if (const auto weight = AsReal(value)) {
      arms.push_back({*name, *weight});
      continue;
    }
    if (!PyTuple_CheckExact(value) || PyTuple_Size(value) != 2) return std::nullopt;
    const auto from = AsReal(PyTuple_GetItem(value, 0)), to = AsReal(PyTuple_GetItem(value, 1));
    if (!from || !to) return std::nullopt;
    arms.push_back({.name = *name, .range = Experiment::Range{*from, *to}});
  }
  return arms;
}

// Room for an int64 in decimal.
using Digits = char[20];

// A unit is text, or an integer that stands for its decimal text. Empty if it is neither.
std::string_view AsUnit(PyObject* object, Digits& digits) {
  if (const auto text = AsText(object)) return *text;
  const auto number = AsInteger(object);
  if (!number) return {};
  return {digits, std::to_chars(digits, std::end(digits), *number).ptr};
}

// A copy of some units of a list, which another thread may change once the GIL is released.
class Units {
 public:
  bool Read(PyObject* list, size_t first, size_t count) {
    text_.clear();
    ends_.clear();
    if (std::cmp_less(PyList_Size(list), first + count)) return false;
    for (size_t i = first; i < first + count; ++i) {
      Digits digits;
      const std::string_view unit = AsUnit(PyList_GetItem(list, i), digits);
      if (unit.empty()) return false;
      ends_.push_back(text_.append(unit).size());
    }
    return true;
  }

  void Assign(const Experiment& experiment, std::span<uint64_t> out) const {
    const auto unit = [this](size_t i) {
      const size_t start = i == 0 ? 0 : ends_[i - 1];
      return std::string_view(text_.data() + start, ends_[i] - start);
    };
    AssignDraw::Fill(experiment, unit, out);
  }

 private:
  std::string text_;
  std::vector<size_t> ends_;
};

}  // namespace

Ref Node::Arm(PyObject* draw, PyObject* unit_object, PyObject* arms_object) {
  Digits digits;
  const std::string_view unit = AsUnit(unit_object, digits);
  const auto arms = AsArms(arms_object);
  if (unit.empty() || !arms || AssignDraw::UnitWork(arms->size(), false, unit.size()) > kLongWork)
    return None();
  const auto stream = OpenNamedByPath(AssignDraw::purpose(), draw);
  if (stream == nullptr) return None();
  const auto experiment = Experiment::Create(*stream, *arms);
  if (!experiment.ok()) return None();
  uint32_t position = 0;
  experiment->Assign({&unit, 1}, {&position, 1});
  return Ref(PyLong_FromLong(position));
}

Ref Node::Assign(PyObject* draw, PyObject* list, PyObject* arms_object) {
  const auto arms = AsArms(arms_object);
  if (!PyList_CheckExact(list) || !arms || arms->empty()) return None();
  const size_t total = PyList_Size(list);
  const uint64_t unit_work = AssignDraw::UnitWork(arms->size(), arms->front().range.has_value(), 0);
  if (!Takes(unit_work * total, 8 * total)) return None();
  const auto stream = OpenNamedByPath(AssignDraw::purpose(), draw);
  if (stream == nullptr) return None();
  const auto experiment = Experiment::Create(*stream, *arms);
  if (!experiment.ok()) return None();
  Ref array = NewArray<uint64_t>(total);
  if (array == nullptr) return nullptr;
  const std::span<uint64_t> out = ElementsOf<uint64_t>(array.get());
  // Steps are long, because taking the GIL back after each may take milliseconds.
  const size_t most = 256 * kLongWork / unit_work;
  Units units;
  for (size_t first = 0; first < total; first += most) {
    if (first != 0 && !CheckInterrupts().ok()) return nullptr;
    const size_t count = std::min(most, total - first);
    if (!units.Read(list, first, count)) return None();
    const Work work(unit_work * count > kLongWork);
    units.Assign(*experiment, out.subspan(first, count));
  }
  return array;
}

}  // namespace randen::python
