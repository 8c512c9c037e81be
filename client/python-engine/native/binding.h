// Shows C++ functions and classes to Python. Every argument is positional and required, and every
// function has the form Ref(PyObject*...). This costs a call almost nothing, unlike a library for
// bindings, and keeps to the stable ABI of Python 3.10.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "absl/status/status.h"
#include "client/python-engine/native/python.h"

namespace randen::python {

// Raises randen_engine.Error, unless an exception such as KeyboardInterrupt is already set.
Ref Raise(const absl::Status& status);

// Raises one of Python's own exceptions.
inline Ref Raise(PyObject* type, const char* message) {
  PyErr_SetString(type, message);
  return nullptr;
}

template <class T>
struct Instance {
  PyObject head;
  T value;

  static T& Of(PyObject* object) { return reinterpret_cast<Instance*>(object)->value; }

  // Set by AddClass.
  static inline PyTypeObject* type = nullptr;
};

// A new Python object that holds a T.
template <class T, class... Args>
Ref Make(Args&&... args) {
  auto instance = std::make_unique_for_overwrite<std::byte[]>(sizeof(Instance<T>));
  auto* object = reinterpret_cast<PyObject*>(instance.get());
  new (&Instance<T>::Of(object)) T(std::forward<Args>(args)...);
  return Ref(PyObject_Init(reinterpret_cast<PyObject*>(instance.release()), Instance<T>::type));
}

namespace internal {

template <size_t kArity, class Call>
PyObject* Invoke([[maybe_unused]] PyObject* const* args, Py_ssize_t count, Call call) {
  if (count != kArity) {
    return PyErr_Format(PyExc_TypeError, "expected %zu arguments, got %zd", kArity, count);
  }
  try {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return call(args[kIndex]...).release();
    }(std::make_index_sequence<kArity>());
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

template <class... Args>
PyObject* Invoke(Ref (*function)(Args...), PyObject*, PyObject* const* args, Py_ssize_t count) {
  return Invoke<sizeof...(Args)>(args, count, function);
}

template <class T, class... Args>
PyObject* Invoke(Ref (T::*method)(Args...), PyObject* self, PyObject* const* args,
                 Py_ssize_t count) {
  return Invoke<sizeof...(Args)>(
      args, count, [&](Args... each) { return (Instance<T>::Of(self).*method)(each...); });
}

}  // namespace internal

// A row of a table of functions or methods.
template <auto kFunction>
PyMethodDef Def(const char* name) {
  const auto call = +[](PyObject* self, PyObject* const* args, Py_ssize_t count) {
    return internal::Invoke(kFunction, self, args, count);
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)), METH_FASTCALL};
}

// Adds a final class to the module. Python code can construct one only if there is a `create`.
// `name` and `methods` must last for good.
template <class T>
bool AddClass(PyObject* module, const char* name, PyMethodDef* methods, newfunc create = nullptr) {
  const destructor destroy = [](PyObject* self) {
    Instance<T>::Of(self).~T();
    delete[] reinterpret_cast<std::byte*>(self);
    Py_DECREF(Instance<T>::type);
  };
  PyType_Slot slots[] = {{Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                         {Py_tp_methods, methods},
                         {create ? Py_tp_new : 0, reinterpret_cast<void*>(create)},
                         {}};
  const unsigned flags = Py_TPFLAGS_DEFAULT | (create ? 0 : Py_TPFLAGS_DISALLOW_INSTANTIATION);
  PyType_Spec spec = {name, sizeof(Instance<T>), 0, flags, slots};
  Instance<T>::type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  return Instance<T>::type != nullptr && PyModule_AddType(module, Instance<T>::type) == 0;
}

// The `create` of a class, from a function that returns Make<T>(...).
template <class... Args>
PyObject* Construct(Ref (*function)(Args...), PyObject* tuple, PyObject* keywords) {
  if (keywords != nullptr && PyDict_Size(keywords) != 0) {
    return Raise(PyExc_TypeError, "expected no keyword arguments").release();
  }
  PyObject* args[sizeof...(Args)] = {};
  const Py_ssize_t count = PyTuple_Size(tuple);
  for (Py_ssize_t i = 0; i < count && i < std::ssize(args); ++i)
    args[i] = PyTuple_GetItem(tuple, i);
  return internal::Invoke(function, nullptr, args, count);
}

template <auto kFunction>
PyObject* Constructor(PyTypeObject*, PyObject* tuple, PyObject* keywords) {
  return Construct(kFunction, tuple, keywords);
}

// Each of these is in the file of that name, and returns whether it succeeded.
bool AddEngine(PyObject* module);
bool AddNode(PyObject* module);
bool AddWords(PyObject* module);
bool AddLists(PyObject* module);
bool AddGather(PyObject* module);
bool AddRng(PyObject* module);

}  // namespace randen::python
