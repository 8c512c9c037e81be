// The little of Unicode that draws need. Its whole tables would double the WebAssembly module.
#pragma once

#include <cstdint>
#include <string_view>

namespace randen {

struct Letter {
  std::string_view bytes;
  uint32_t code_point;
};

// `text` is UTF-8, and not empty.
Letter FirstLetter(std::string_view text);

// Whether a code point above ASCII is invisible by itself or joins its neighbour, in Unicode 17.
bool IsInvisibleOrJoins(uint32_t code_point);

}  // namespace randen
