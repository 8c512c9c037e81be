// Debian doesn't package utf8_range, so cross builds get its one function from utf8proc.
#pragma once

#include <utf8proc.h>

#include <cstdint>
#include <string_view>

namespace utf8_range {

inline bool IsStructurallyValid(std::string_view text) {
  return utf8proc_decompose(reinterpret_cast<const uint8_t*>(text.data()),
                            static_cast<utf8proc_ssize_t>(text.size()), nullptr, 0, {}) >= 0;
}

}  // namespace utf8_range
