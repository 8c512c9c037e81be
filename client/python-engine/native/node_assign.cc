// The fast path for experiments.
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/node.h"
#include "client/python-engine/native/unit_column.h"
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

Ref Node::Assign(PyObject* draw, PyObject* units_object, PyObject* arms_object) {
  const auto arms = AsArms(arms_object);
  UnitColumn column;
  const auto units = column.Read(units_object);
  if (!units || !arms || arms->empty()) return None();
  const size_t total = units->size();
  const uint64_t unit_work = AssignDraw::UnitWork(arms->size(), arms->front().range.has_value(), 0);
  if (!Takes(unit_work * total, 8 * total)) return None();
  const auto stream = OpenNamedByPath(AssignDraw::purpose(), draw);
  if (stream == nullptr) return None();
  const auto experiment = Experiment::Create(*stream, *arms);
  if (!experiment.ok()) return None();
  Ref array = NewArray<uint64_t>(total);
  if (array == nullptr) return nullptr;
  const std::span<uint64_t> out = ElementsOf<uint64_t>(array.get());
  const auto assign = [&](uint64_t first, uint64_t count) {
    experiment->Assign(units->Slice(first, count), out.subspan(first, count));
    return absl::OkStatus();
  };
  const absl::Status status =
      InSteps(unit_work * total > kLongWork, 0, total, 256 * kLongWork / unit_work, assign);
  return ResultOr(status, std::move(array));
}

}  // namespace randen::python
