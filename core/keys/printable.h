#pragma once

#include <string>
#include <string_view>

namespace randen {

// A user's argument or path as an error may show it: escaped, and left out if it is a key, a
// token, a share or PEM text. Those get pasted where a file's name belongs, and errors get logged.
std::string Printable(std::string_view text);

}  // namespace randen
