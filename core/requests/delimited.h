#pragma once

#include <cstdint>
#include <string_view>

#include "absl/strings/cord.h"
#include "google/protobuf/io/coded_stream.h"

namespace randen {

// The wire type of strings, messages and packed arrays.
inline constexpr uint32_t kLengthDelimited = 2;

// Puts a field's tag and length before its encoded value, which is not copied.
inline absl::Cord Delimited(int field, absl::Cord value) {
  using google::protobuf::io::CodedOutputStream;
  uint8_t head[16];
  uint8_t* end = CodedOutputStream::WriteTagToArray(field << 3 | kLengthDelimited, head);
  end = CodedOutputStream::WriteVarint64ToArray(value.size(), end);
  value.Prepend(std::string_view(reinterpret_cast<const char*>(head), end - head));
  return value;
}

}  // namespace randen
