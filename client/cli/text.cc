#include "client/cli/text.h"

#include <utf8_validity.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/cli/command_line.h"

namespace randen::cli {
namespace {

const uint8_t* Unsigned(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// Removes and returns the first code point, or one byte and -1 if that is not UTF-8.
int32_t TakeCodePoint(std::string_view& text) {
  int32_t code = -1;
  text.remove_prefix(std::max<ssize_t>(1, utf8proc_iterate(Unsigned(text), text.size(), &code)));
  return code;
}

// Unicode's White_Space, the BOM, DOS's end of file, and marks of direction and of line breaking.
// They are listed, because a blank decides a session's result and Unicode's tables change.
bool IsBlank(int32_t code) {
  const auto within = [code](int32_t first, int32_t last) { return first <= code && code <= last; };
  if (code < 0x80) return code == ' ' || within('\t', '\r') || code == 0x1a;
  return code == 0x85 || code == 0xa0 || code == 0x1680 || within(0x2000, 0x200b) ||
         within(0x200e, 0x200f) || within(0x2028, 0x202f) || within(0x205f, 0x2060) ||
         within(0x2066, 0x2069) || code == 0x3000 || code == 0xfeff;
}

// Returns the text itself if it is not UTF-8.
std::string Normalized(std::string_view text, int options) {
  uint8_t* mapped = nullptr;
  const ssize_t size = utf8proc_map(Unsigned(text), text.size(), &mapped,
                                    utf8proc_option_t(UTF8PROC_COMPOSE | options));
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

bool IsQuoted(std::string_view text) {
  if (absl::ascii_isalnum(text.front())) return false;
  const auto between = [text](std::string_view open, std::string_view close) {
    return text.size() > open.size() && text.starts_with(open) && text.ends_with(close);
  };
  return text.starts_with('"') || between("=\"", "\"") || between("'", "'") || between("“", "”");
}

// Spreadsheets turn a long id into 1.23457E+11, and pandas turns 1001 into 1001.0.
bool IsIdAsReal(std::string_view text) {
  if (!absl::ascii_isdigit(text.front())) return false;
  if (absl::ConsumeSuffix(&text, ".0")) return std::ranges::all_of(text, absl::ascii_isdigit);
  return text.size() > 4 && absl::EqualsIgnoreCase(text.substr(text.size() - 4, 2), "e+") &&
         text.find_first_not_of("0123456789.,") == text.size() - 4;
}

std::string ProblemOfCodePoints(std::string_view unit) {
  constexpr int32_t kIdeographicSpace = 0x3000;
  bool may_compose = false;
  for (std::string_view rest = unit; !rest.empty();) {
    if (rest[0] >= ' ' && rest[0] <= '~') {
      rest.remove_prefix(1);
      continue;
    }
    const int32_t code = TakeCodePoint(rest);
    const utf8proc_property_t& property = *utf8proc_get_property(code);
    if (property.category == UTF8PROC_CATEGORY_CC) {
      return absl::StrFormat("has the control character U+%04X", code);
    }
    if (IsBlank(code) && code != ' ' && code != kIdeographicSpace) {
      return absl::StrFormat("has U+%04X, a no-break or invisible space, inside it", code);
    }
    may_compose |= property.comb_issecond || property.boundclass == UTF8PROC_BOUNDCLASS_V;
  }
  if (may_compose && Normalized(unit, UTF8PROC_STABLE).size() < unit.size()) {
    return "has a letter and its accent as separate characters (Unicode's NFD, not NFC)";
  }
  return {};
}

}  // namespace

std::string_view TrimUnicode(std::string_view text) {
  for (std::string_view rest = text; !rest.empty() && IsBlank(TakeCodePoint(rest));) text = rest;
  while (!text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && IsContinuation(text[start])) --start;
    std::string_view last = text.substr(start);
    if (!IsBlank(TakeCodePoint(last)) || !last.empty()) break;
    text = text.substr(0, start);
  }
  return text;
}

bool IsFormulaError(std::string_view text) {
  // The last row has #N/A, which a failed look-up gives, as it is in other languages.
  static constexpr std::string_view kErrors[] = {"#N/A",   "#CALC!", "#DIV/0!", "#ERROR!",
                                                 "#NAME?", "#NULL!",                        //
                                                 "#NUM!",  "#REF!",  "#SPILL!", "#VALUE!",  //
                                                 "#NV",    "#N/B",   "#N/D",    "#Н/Д"};
  return text.starts_with('#') && std::ranges::count(kErrors, text) != 0;
}

std::string LooseName(std::string_view name) {
  std::string loose = Normalized(name, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::erase_if(loose,
                [](char one) { return absl::ascii_isspace(one) || one == '_' || one == '-'; });
  return loose;
}

std::string Excerpt(std::string_view text) {
  // Longer than a key, so that Quote still knows one.
  size_t size = 80;
  if (text.size() <= size) return Quote(text);
  while (size > 0 && IsContinuation(text[size])) --size;
  return Quote(text.substr(0, size)) + "...";
}

std::string_view ProblemOfFileType(std::string_view start) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xd0\xcf\x11\xe0")) {
    return "it is a workbook or an archive, not text; save the sheet as CSV UTF-8";
  }
  if (start.starts_with("\x1f\x8b")) return "it is compressed; pipe it through zcat";
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
      absl::StrContains(start.substr(0, 2), '\0')) {
    return "it is saved as UTF-16; save it as UTF-8, or pipe it through `iconv -f UTF-16 -t UTF-8`";
  }
  return {};
}

std::string_view ProblemOfText(std::string_view text) {
  if (absl::StrContains(text, '\0')) return "it has a NUL byte; if it is UTF-16, save it as UTF-8";
  if (!utf8_range::IsStructurallyValid(text)) {
    return "it is not UTF-8; save it as UTF-8, which Excel calls \"CSV UTF-8\"";
  }
  return {};
}

std::string ProblemOfUnit(std::string_view unit) {
  if (IsQuoted(unit)) return "is in quotes";
  if (IsIdAsReal(unit)) return "looks like an id that a spreadsheet has turned into a real number";
  return ProblemOfCodePoints(unit);
}

}  // namespace randen::cli
