// Debian doesn't package utf8_range, so cross builds get its one function from libunistring.
#pragma once

#include <unistr.h>

#include <cstdint>
#include <string_view>

namespace utf8_range {

inline bool IsStructurallyValid(std::string_view text) {
  return u8_check(reinterpret_cast<const uint8_t*>(text.data()), text.size()) == nullptr;
}

}  // namespace utf8_range
