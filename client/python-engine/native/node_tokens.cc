// The fast path for a few UUIDs or texts.
#include <optional>

#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/node.h"
#include "core/sampling/checks.h"

namespace randen::python {

Ref Node::GetTokens(PyObject* draw, PyObject* count_object, PyObject* offset_object,
                    PyObject* length_object, PyObject* letters_object) {
  const bool uuids = length_object == Py_None;
  const auto count = AsUnsigned(count_object), offset = AsUnsigned(offset_object);
  const auto length = uuids ? kUuidLength : AsUnsigned(length_object);
  // Strings are made with the GIL held, so many of them are left to the general path.
  if (!count || !offset || !length || *length > kLongWork ||
      TokensDraw::Work(*length, *count) > kLongWork || !CheckSlice(*offset, *count).ok()) {
    return None();
  }
  absl::StatusOr<Alphabet> given;
  if (letters_object != Py_None) {
    const auto letters = AsText(letters_object);
    if (letters && letters->size() < kLongWork / 16) given = Alphabet::Parse(*letters);
    if (!given.ok()) return None();
  }
  TokensDraw tokens;
  if (!uuids) tokens = {given.ok() ? &*given : &TokensDraw::UsualAlphabet(), *length};
  const auto stream = Open(tokens.purpose(), draw, *offset);
  if (stream == nullptr) return None();
  Ref list(PyList_New(0));
  const auto add = [&](std::string_view token) {
    if (list == nullptr) return;
    const Ref text(PyUnicode_FromStringAndSize(token.data(), token.size()));
    if (text == nullptr || PyList_Append(list.get(), text.get()) != 0) list = nullptr;
  };
  const absl::Status status = tokens.Fill(*stream, /*fresh=*/!key_, *offset, *count, add);
  return ResultOr(status, std::move(list));
}

}  // namespace randen::python
