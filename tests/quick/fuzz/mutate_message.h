// Changes one field of a message. Changing its bytes mostly gives what doesn't parse, and seldom
// the numbers at which limits and algorithms change.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "google/protobuf/message.h"
#include "proto/randen/v1/random.pb.h"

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
  if (random() % 3 == 0) return std::ldexp(random(), static_cast<int>(random() % 100) - 110);
  const double edges[] = {0,
                          1,
                          0.5,
                          32,
                          100,
                          1e15,
                          1e-17,
                          9.2e18,
                          1e300,
                          1e-300,
                          Limits::min(),
                          Limits::max(),
                          std::numeric_limits<float>::max(),
                          std::bit_cast<double>(random())};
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

// Moves one of the distribution's parameters into a column, which few chance changes would.
inline void MakeColumn(v1::GetNumbersRequest& request, std::mt19937_64& random) {
  using Field = google::protobuf::FieldDescriptor;
  const Field* chosen = request.GetDescriptor()->FindFieldByNumber(request.distribution_case());
  if (chosen == nullptr) return;
  google::protobuf::Message& parameters =
      *request.GetReflection()->MutableMessage(&request, chosen);
  const google::protobuf::Reflection& fields = *parameters.GetReflection();
  const google::protobuf::Descriptor& type = *parameters.GetDescriptor();
  const Field* field = type.field(static_cast<int>(random() % type.field_count()));
  if (field->is_repeated()) return;
  if (request.each().empty() || request.count() > 100) request.set_count(random() % 100);
  v1::GetNumbersRequest::Column& column = *request.add_each();
  column.set_parameter(field->name());
  for (uint64_t i = 0; i < request.count(); ++i) {
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE) {
      column.add_reals(std::ldexp(fields.GetDouble(parameters, field), -static_cast<int>(i % 8)));
    } else {
      column.add_integers(fields.GetInt64(parameters, field) >> i % 8);
    }
  }
  fields.ClearField(&parameters, field);
}

inline void MutateMessage(google::protobuf::Message& message, std::mt19937_64& random) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.field_count() == 0) return;
  auto* numbers = google::protobuf::DynamicCastMessage<v1::GetNumbersRequest>(&message);
  if (numbers != nullptr && random() % 8 == 0) return MakeColumn(*numbers, random);
  // Half of the time it is a field that is set, or a long oneof would seldom keep its choice.
  std::vector<const Field*> set;
  if (random() % 2 == 0) fields.ListFields(message, &set);
  const Field* field = set.empty() ? type.field(static_cast<int>(random() % type.field_count()))
                                   : set[random() % set.size()];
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
    const bool reals = field->cpp_type() == Field::CPPTYPE_DOUBLE;
    const bool integers = field->cpp_type() == Field::CPPTYPE_INT64;
    // Columns and matrices must keep their length.
    if (index < size && random() % 2 == 0) {
      if (reals) return fields.SetRepeatedDouble(&message, field, index, EdgeReal(random));
      if (integers)
        return fields.SetRepeatedInt64(&message, field, index,
                                       static_cast<int64_t>(EdgeInteger(random)));
      return fields.SetRepeatedString(&message, field, index,
                                      MutatedText(fields.GetRepeatedString(message, field, index)));
    }
    for (int count = 1 << random() % 7; count > 0; --count) {
      if (reals) {
        fields.AddDouble(&message, field, index % 2 == 0 ? EdgeReal(random) : count);
      } else if (integers) {
        fields.AddInt64(&message, field, static_cast<int64_t>(EdgeInteger(random)));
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
