// What people's files hold beside their content, and what can't be told from it by eye.
#pragma once

#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace randen::cli {

inline std::string_view WithoutBom(std::string_view text) {
  return absl::StripPrefix(text, "\xef\xbb\xbf");
}

// Drops white space and invisible marks at both ends. Which those are is frozen: see
// docs/reference/cli.md.
std::string_view TrimUnicode(std::string_view text);

inline std::string_view Trim(std::string_view text) {
  const bool bare =
      !text.empty() && absl::ascii_isgraph(text.front()) && absl::ascii_isgraph(text.back());
  return bare ? text : TrimUnicode(text);
}

// The same for a line with its LF or CRLF, which Trim would take the slow way for.
inline std::string_view TrimLine(std::string_view line) {
  return Trim(line.substr(0, line.size() - (line.ends_with("\r\n") ? 2 : 1)));
}

// Whether this is what a spreadsheet shows for a formula that failed, such as #N/A.
bool IsFormulaError(std::string_view text);

// Equal for names that differ only in letter case, accents' encoding, spaces, "_" and "-".
std::string LooseName(std::string_view name);

// The start of a user's text, quoted for a message.
std::string Excerpt(std::string_view text);

// These return an empty string if nothing is wrong.

// Judges a file by its first bytes.
std::string_view ProblemOfFileType(std::string_view start);
std::string_view ProblemOfText(std::string_view text);
// Finds signs that this text is another spelling of a unit, which would get another arm.
std::string ProblemOfUnit(std::string_view unit);

}  // namespace randen::cli
