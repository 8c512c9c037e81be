// Picks the elements of a NumPy array into the memory of their indices. A second large array would
// cost more in page faults than the draw of the indices does.
#include <cstdint>
#include <cstring>
#include <span>

#include "client/python-engine/native/binding.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/gil.h"

namespace randen::python {
namespace {

// Returns false at an index that is out of range. `out` may be the memory of the indices.
template <size_t kWidth>
bool Copy(const char* items, uint64_t size, std::span<const int64_t> indices, char* out) {
  constexpr size_t kAhead = 32;
  for (size_t i = 0; i < indices.size(); ++i) {
    const uint64_t index = indices[i];
    if (index >= size) return false;
    if (i + kAhead < indices.size()) __builtin_prefetch(items + indices[i + kAhead] * kWidth);
    std::memcpy(out + i * kWidth, items + index * kWidth, kWidth);
  }
  return true;
}

Ref Gather(PyObject* items_object, PyObject* indices_object) {
  const auto indices = AsSpan<int64_t>(indices_object);
  if (!indices || !PyArray_CheckExact(items_object)) return None();
  PyArrayObject* const items = ArrayOf(items_object);
  if (PyArray_NDIM(items) != 1 || !PyArray_ISCARRAY_RO(items) || !PyArray_ISNUMBER(items)) {
    return None();
  }
  const npy_intp width = PyArray_ITEMSIZE(items), count = std::ssize(*indices);
  const auto copy = width == 8   ? Copy<8>
                    : width == 4 ? Copy<4>
                    : width == 2 ? Copy<2>
                    : width == 1 ? Copy<1>
                                 : nullptr;
  if (copy == nullptr) return None();
  Ref out(width == 8 ? PyArray_View(ArrayOf(indices_object),
                                    PyArray_DescrFromType(PyArray_TYPE(items)), nullptr)
                     : PyArray_SimpleNew(1, &count, PyArray_TYPE(items)));
  if (out == nullptr) return nullptr;
  bool in_range = false;
  {
    const Work work(indices->size() > kLongWork);
    in_range = copy(PyArray_BYTES(items), PyArray_DIM(items, 0), *indices,
                    PyArray_BYTES(ArrayOf(out.get())));
  }
  return in_range ? std::move(out) : Raise(PyExc_IndexError, "an index is out of range");
}

}  // namespace

bool AddGather(PyObject* module) {
  static PyMethodDef functions[] = {Def<Gather>("gather"), {}};
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace randen::python
