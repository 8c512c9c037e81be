// Changes one field of a message. Changing its bytes mostly gives what doesn't parse, and seldom
// the numbers at which limits and algorithms change.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "google/protobuf/message.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace randen {

inline uint64_t EdgeInteger(std::mt19937_64& random) {
  const uint64_t nearby = random() % 5 - 2;
  const uint64_t edges[] = {
      0,         random() % 100, uint64_t{1} << random() % 64, random() >> random() % 64, 245'760,
      1'000'000, 4'194'000};
  return edges[random() % std::size(edges)] + nearby;
}

inline double EdgeReal(std::mt19937_64& random) {
  using Limits = std::numeric_limits<double>;
  const double edges[] = {0,     1,      0.5,           std::bit_cast<double>(random()),
                          1e300, 1e-300, Limits::min(), Limits::max()};
  // The neighbours of these include subnormals, infinity and NaNs.
  const uint64_t bits = std::bit_cast<uint64_t>(edges[random() % std::size(edges)]);
  return std::bit_cast<double>(bits + random() % 3 - 1) * (random() % 5 == 0 ? -1 : 1);
}

inline std::string MutatedText(std::string text) {
  const size_t size = text.size();
  text.resize(size + 16);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
  return text;
}

inline void MutateMessage(google::protobuf::Message& message, std::mt19937_64& random) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.field_count() == 0) return;
  const Field* field = type.field(static_cast<int>(random() % type.field_count()));
  if (random() % 8 == 0) return fields.ClearField(&message, field);

  if (field->is_repeated()) {
    const int size = fields.FieldSize(message, field);
    const int index = static_cast<int>(random() % (size + 1));
    if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
      MutateMessage(index == size ? *fields.AddMessage(&message, field)
                                  : *fields.MutableRepeatedMessage(&message, field, index),
                    random);
      return;
    }
    for (int count = 1 << random() % 7; count > 0; --count) {
      if (field->cpp_type() == Field::CPPTYPE_DOUBLE) {
        fields.AddDouble(&message, field, index % 2 == 0 ? EdgeReal(random) : count);
      } else {
        fields.AddString(&message, field, std::to_string(EdgeInteger(random)));
      }
    }
    return;
  }
  switch (field->cpp_type()) {
    case Field::CPPTYPE_MESSAGE:
      return MutateMessage(*fields.MutableMessage(&message, field), random);
    case Field::CPPTYPE_STRING:
      return fields.SetString(&message, field, MutatedText(fields.GetString(message, field)));
    case Field::CPPTYPE_UINT64:
      return fields.SetUInt64(&message, field, EdgeInteger(random));
    case Field::CPPTYPE_INT64:
      return fields.SetInt64(&message, field, static_cast<int64_t>(EdgeInteger(random)));
    case Field::CPPTYPE_UINT32:
      return fields.SetUInt32(&message, field, EdgeInteger(random));
    case Field::CPPTYPE_DOUBLE:
      return fields.SetDouble(&message, field, EdgeReal(random));
    case Field::CPPTYPE_BOOL:
      return fields.SetBool(&message, field, !fields.GetBool(message, field));
    default:
      return fields.SetEnumValue(&message, field, static_cast<int>(random() % 4));
  }
}

}  // namespace randen
