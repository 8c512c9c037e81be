// The Rng's C interface, as randen/_rng_backend.py describes it. Every call holds the GIL, which is
// the lock that the interface asks for.
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "client/python-engine/native/binding.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/forks.h"
#include "client/python-engine/native/gil.h"
#include "core/rng/c_api.h"

namespace randen::python {
namespace {

constexpr size_t kSeedBytes = 32, kKeyBytes = 32, kMostArguments = 4;

// It is read before any Python code can run, so one serves every call.
RandenResult result = {};

// What `bind_rng` was given. These references last for good.
PyObject* make_error = nullptr;
PyObject* any_numbers = nullptr;
PyObject* plain_kinds = nullptr;

const char* ResultData() { return reinterpret_cast<const char*>(result.data); }

Ref RaiseRngError(int code, std::string_view message) {
  const Ref text(PyUnicode_DecodeUTF8(message.data(), message.size(), "backslashreplace"));
  if (text == nullptr) return nullptr;
  const Ref error(
      MayTakeGil([&] { return PyObject_CallFunction(make_error, "iO", code, text.get()); }));
  if (error != nullptr) PyErr_SetObject(PyExceptionInstance_Class(error.get()), error.get());
  return nullptr;
}

Ref RaiseResult() { return RaiseRngError(result.code, {ResultData(), result.size}); }

Ref RaiseForked() {
  constexpr int kForked = -1;
  return RaiseRngError(kForked, "");
}

Ref TextResult(int32_t code) {
  if (code != RANDEN_OK) return RaiseResult();
  return Ref(PyUnicode_FromStringAndSize(ResultData(), result.size));
}

// A larger result becomes an array as it is, since a copy would take longer than the draw.
constexpr size_t kMostCopiedBytes = 1 << 16;

Ref TakeResult(int numpy_type, npy_intp size) {
  const auto free = [](PyObject* owner) {
    RandenResult taken = {.data = static_cast<uint8_t*>(PyCapsule_GetPointer(owner, nullptr))};
    randen_result_clear(&taken);
  };
  Ref owner(PyCapsule_New(result.data, nullptr, free));
  if (owner == nullptr) return nullptr;
  Ref array(PyArray_SimpleNewFromData(1, &size, numpy_type, std::exchange(result, {}).data));
  if (array == nullptr) return nullptr;
  return PyArray_SetBaseObject(ArrayOf(array.get()), owner.release()) == 0 ? std::move(array)
                                                                           : nullptr;
}

Ref BytesResult(int32_t code) {
  if (code != RANDEN_OK) return RaiseResult();
  return Ref(PyByteArray_FromStringAndSize(ResultData(), result.size));
}

// Text that the C interface can measure.
std::optional<std::string_view> AsShortText(PyObject* object) {
  const auto text = PyBytes_CheckExact(object) ? AsBytes(object) : AsText(object);
  return text && text->size() <= UINT32_MAX ? text : std::nullopt;
}

bool ReadNumber(PyObject* object, RandenArgument& argument) {
  if (PyFloat_CheckExact(object)) {
    argument = {.type = RANDEN_REAL, .real = PyFloat_AsDouble(object)};
  } else if (const auto integer = AsInteger(object)) {
    argument = {.type = RANDEN_INTEGER, .integer = *integer};
  } else if (const auto real = AsReal(object)) {
    argument = {.type = RANDEN_REAL, .real = *real};
  } else {
    return false;
  }
  return true;
}

// `keeper` holds a copy of an array, which a thread without the GIL could change after its check.
bool ReadArgument(PyObject* object, RandenArgument& argument, Ref& keeper) {
  if (object == Py_None || ReadNumber(object, argument)) return true;
  if (const auto text = AsShortText(object)) {
    argument = {RANDEN_TEXT, static_cast<uint32_t>(text->size()), {.data = text->data()}};
    return true;
  }
  if (!PyArray_Check(object) || PyArray_SIZE(ArrayOf(object)) > UINT32_MAX) return false;
  const bool is_real = PyArray_ISFLOAT(ArrayOf(object));
  keeper.reset(PyArray_FROMANY(object, is_real ? NPY_FLOAT64 : NPY_INT64, 1, 1,
                               NPY_ARRAY_CARRAY_RO | NPY_ARRAY_ENSURECOPY));
  if (keeper == nullptr) return false;
  argument = {is_real ? RANDEN_REALS : RANDEN_INTEGERS,
              static_cast<uint32_t>(PyArray_SIZE(ArrayOf(keeper.get()))),
              {.data = PyArray_DATA(ArrayOf(keeper.get()))}};
  return true;
}

template <class Number, class Element>
Ref NumbersResult(bool is_bare, PyObject* (*box)(Number)) {
  const std::span numbers(reinterpret_cast<const Number*>(result.data),
                          result.size / sizeof(Number));
  if (is_bare) return Ref(box(numbers[0]));
  const bool is_large = result.size > kMostCopiedBytes;
  if (is_large && std::is_same_v<Number, Element>) {
    return TakeResult(kNumpyType<Element>, numbers.size());
  }
  Ref array = NewArray<Element>(numbers.size());
  if (array != nullptr) std::ranges::copy(numbers, ElementsOf<Element>(array.get()).begin());
  if (is_large) randen_result_clear(&result);
  return array;
}

// One name of an Rng. The Rng is wiped after the last of them.
class RngName {
 public:
  RngName(std::shared_ptr<RandenRng> rng, uint32_t name) : rng_(std::move(rng)), name_(name) {}

  static Ref Root(RandenRng* rng) {
    if (rng == nullptr) return RaiseResult();
    const auto free = [](RandenRng* done) { randen_rng_free(done, &result); };
    return Make<RngName>(std::shared_ptr<RandenRng>(rng, free), 0);
  }

  Ref Child(PyObject* name_object) {
    const auto name = AsShortText(name_object);
    if (!name) return Raise(PyExc_TypeError, "expected a name");
    if (is_forked()) return RaiseForked();
    const uint32_t id = randen_rng_child(rng_.get(), name_, name->data(), name->size(), &result);
    return id != 0 ? Make<RngName>(rng_, id) : RaiseResult();
  }

  Ref Draw(PyObject* kind_object, PyObject* count_object, PyObject* given) {
    const auto kind = AsUnsigned(kind_object), count = AsUnsigned(count_object);
    const size_t size = PyTuple_CheckExact(given) ? PyTuple_Size(given) : SIZE_MAX;
    std::array<RandenArgument, kMostArguments> arguments = {};
    std::array<Ref, kMostArguments> keepers;
    bool is_read = kind && count && (*kind | *count) <= UINT32_MAX && size <= kMostArguments;
    for (size_t i = 0; is_read && i < size; ++i) {
      is_read = ReadArgument(PyTuple_GetItem(given, i), arguments[i], keepers[i]);
    }
    if (!is_read) return Raise(PyExc_TypeError, "expected a kind, a count and plain arguments");
    if (is_forked()) return RaiseForked();
    const int32_t code =
        randen_rng_draw(rng_.get(), name_, *kind, *count, arguments.data(), size, &result);
    const bool is_large = code == RANDEN_OK && result.size > kMostCopiedBytes;
    return is_large ? TakeResult(NPY_UINT8, result.size) : BytesResult(code);
  }

  // Takes a name, a count, an offset, a dtype and then the parameters, all unchecked. A Python
  // function on the way here would cost as much as the draw.
  static PyObject* Numbers(PyObject* self, PyObject* const* args, Py_ssize_t size) {
    if (size < 4) return Raise(PyExc_TypeError, "expected at least 4 arguments").release();
    const std::span<PyObject* const> given(args + 4, args + size);
    try {
      Ref values =
          Instance<RngName>::Of(self).PlainNumbers(args[0], args[1], args[2], args[3], given);
      if (values != nullptr || PyErr_Occurred() != nullptr) return values.release();
    } catch (const std::bad_alloc&) {
      return PyErr_NoMemory();
    }
    const Ref parameters(PyTuple_New(given.size()));
    if (parameters == nullptr) return nullptr;
    for (size_t i = 0; i < given.size(); ++i) {
      PyTuple_SetItem(parameters.get(), i, Py_NewRef(given[i]));
    }
    return MayTakeGil([&] {
      return PyObject_CallFunctionObjArgs(any_numbers, self, args[0], args[1], args[2], args[3],
                                          parameters.get(), nullptr);
    });
  }

  Ref Token() { return TextResult(randen_rng_token(rng_.get(), &result)); }
  Ref Commitment() { return TextResult(randen_rng_commitment(rng_.get(), &result)); }
  Ref Record(PyObject* exported) {
    return TextResult(randen_rng_record(rng_.get(), exported == Py_True, &result));
  }
  Ref Finish() {
    return randen_rng_finish(rng_.get(), &result) == RANDEN_OK ? None() : RaiseResult();
  }

 private:
  bool is_forked() const { return forks_ != forks.load(std::memory_order_relaxed); }

  // For all that is unusual or invalid, it draws nothing and returns null with no exception.
  Ref PlainNumbers(PyObject* name, PyObject* count_object, PyObject* offset, PyObject* dtype,
                   std::span<PyObject* const> given) {
    PyObject* const kind = PyDict_GetItemWithError(plain_kinds, name);
    const bool is_bare = count_object == Py_None;
    const uint64_t count = is_bare ? 1 : AsUnsigned(count_object).value_or(UINT64_MAX);
    if (kind == nullptr || PyTuple_GetItem(kind, 1) != dtype || count > UINT32_MAX ||
        AsUnsigned(offset) != 0 || given.size() > kMostArguments || is_forked()) {
      return nullptr;
    }
    std::array<RandenArgument, kMostArguments> arguments;
    for (size_t i = 0; i < given.size(); ++i) {
      if (!ReadNumber(given[i], arguments[i])) return nullptr;
    }
    const int32_t code = randen_rng_draw(rng_.get(), name_, PyLong_AsLong(PyTuple_GetItem(kind, 0)),
                                         count, arguments.data(), given.size(), &result);
    if (code != RANDEN_OK) return code == RANDEN_INVALID ? nullptr : RaiseResult();
    if (dtype == reinterpret_cast<PyObject*>(&PyDoubleArrType_Type)) {
      return NumbersResult<double, double>(is_bare, PyFloat_FromDouble);
    }
    return dtype == reinterpret_cast<PyObject*>(&PyBoolArrType_Type)
               ? NumbersResult<int64_t, bool>(is_bare, PyBool_FromLong)
               : NumbersResult<int64_t, int64_t>(is_bare, PyLong_FromLong);
  }

  const std::shared_ptr<RandenRng> rng_;
  const uint32_t name_;
  const uint64_t forks_ = forks.load(std::memory_order_relaxed);
};

Ref Bind(PyObject* error, PyObject* numbers, PyObject* kinds) {
  make_error = Py_NewRef(error);
  any_numbers = Py_NewRef(numbers);
  plain_kinds = Py_NewRef(kinds);
  return None();
}

Ref Kinds() { return TextResult(randen_rng_kinds(&result)); }

Ref Seeds(PyObject* seed_object, PyObject* count_object) {
  const auto seed = AsShortText(seed_object);
  const auto count = AsUnsigned(count_object);
  if (!seed || !count || *count > UINT32_MAX) {
    return Raise(PyExc_TypeError, "expected a seed and a count");
  }
  Ref seeds = BytesResult(randen_rng_seeds(seed->data(), seed->size(), *count, &result));
  randen_result_clear(&result);
  return seeds;
}

Ref Open(PyObject* token_object, PyObject* key_object) {
  const auto token = AsShortText(token_object);
  const auto key = AsKey(key_object);
  if (!token || (!key && key_object != Py_None)) {
    return Raise(PyExc_TypeError, "expected a token, and a key or None");
  }
  return RngName::Root(
      randen_rng_open(token->data(), token->size(), key ? key->bytes : nullptr, &result));
}

Ref Take(PyObject* entries, PyObject* start_object, PyObject* key_id_object) {
  const auto start = AsInteger(start_object);
  const auto key_id = AsShortText(key_id_object);
  if (!PyByteArray_CheckExact(entries) || !key_id || !start || *start < 0 ||
      *start > PyByteArray_Size(entries) - Py_ssize_t{kSeedBytes + kKeyBytes}) {
    return Raise(PyExc_TypeError, "expected a bytearray, the start of an entry, and a key id");
  }
  char* const seed = PyByteArray_AsString(entries) + *start;
  RandenRng* const rng =
      randen_rng_open_seed(seed, kSeedBytes, key_id->data(), key_id->size(),
                           reinterpret_cast<uint8_t*>(seed + kSeedBytes), &result);
  Wipe(seed, kSeedBytes + kKeyBytes);
  return RngName::Root(rng);
}

Ref Replay(PyObject* record_object, PyObject* go_on) {
  const auto record = AsShortText(record_object);
  if (!record) return Raise(PyExc_TypeError, "expected a record");
  return RngName::Root(
      randen_rng_replay(record->data(), record->size(), go_on == Py_True, &result));
}

}  // namespace

bool AddRng(PyObject* module) {
  static PyMethodDef methods[] = {
      {"numbers", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(RngName::Numbers)),
       METH_FASTCALL},
      Def<&RngName::Child>("child"),
      Def<&RngName::Draw>("draw"),
      Def<&RngName::Token>("token"),
      Def<&RngName::Commitment>("commitment"),
      Def<&RngName::Record>("record"),
      Def<&RngName::Finish>("finish"),
      {}};
  static PyMethodDef functions[] = {Def<Bind>("bind_rng"),
                                    Def<Kinds>("rng_kinds"),
                                    Def<Seeds>("rng_seeds"),
                                    Def<Open>("open_rng"),
                                    Def<Take>("take_rng"),
                                    Def<Replay>("replay_rng"),
                                    {}};
  // Until `bind_rng`, an error is a plain one.
  make_error = PyExc_RuntimeError;
  any_numbers = Py_None;
  plain_kinds = PyDict_New();
  return plain_kinds != nullptr && PyModule_AddFunctions(module, functions) == 0 &&
         AddClass<RngName>(module, "randen_engine._native.RngName", methods);
}

}  // namespace randen::python
