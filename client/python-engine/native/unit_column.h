#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/python-engine/native/python.h"
#include "core/sampling/units.h"

namespace randen::python {

// Room for an int64 in decimal.
using Digits = char[20];

// A unit is text, or an integer that stands for its decimal text. Empty if it is neither.
std::string_view AsUnit(PyObject* object, Digits& digits);

// Ids that can be read without the GIL.
class UnitColumn {
 public:
  // Takes an array of int64, or the client's pair of offsets and UTF-8 bytes, which it reads in
  // place. A list is copied, since another thread may change it. Anything else gives nothing, as
  // does an empty id. The view lasts as long as this and the object do.
  std::optional<Units> Read(PyObject* object);

 private:
  std::optional<Units> Copy(PyObject* list);

  std::string text_;
  std::vector<int64_t> offsets_;
};

}  // namespace randen::python
