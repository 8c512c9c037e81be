// randen_engine._native. src/randen_engine/_native.pyi describes what it offers.
#define RANDEN_IMPORTS_NUMPY
#include "client/python-engine/native/binding.h"
#include "core/version.h"

namespace randen::python {
namespace {

PyObject* error_type = nullptr;

Ref CreateModule() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "randen_engine._native", nullptr, -1};
  if (PyArray_ImportNumPyAPI() != 0) return nullptr;
  Ref owner(PyModule_Create(&definition));
  PyObject* const module = owner.get();
  if (module == nullptr) return nullptr;
  error_type = PyErr_NewException("randen_engine.Error", nullptr, nullptr);
  const bool done = PyModule_AddObjectRef(module, "Error", error_type) == 0 &&
                    PyModule_AddStringConstant(module, "VERSION", kVersion) == 0 &&
                    AddEngine(module) && AddNode(module) && AddWords(module) && AddLists(module) &&
                    AddGather(module) && AddRng(module);
  return done ? std::move(owner) : nullptr;
}

}  // namespace

Ref Raise(const absl::Status& status) {
  if (PyErr_Occurred() != nullptr) return nullptr;
  // A message may quote a file's name, which can be any bytes.
  const Ref args(Py_BuildValue(
      "(iN)", status.raw_code(),
      PyUnicode_DecodeUTF8(status.message().data(), status.message().size(), "backslashreplace")));
  if (args != nullptr) PyErr_SetObject(error_type, args.get());
  return nullptr;
}

}  // namespace randen::python

PyMODINIT_FUNC PyInit__native() { return randen::python::CreateModule().release(); }
