#include "client/cli/lists/csv.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/text.h"

namespace randen::cli {
namespace {

// Finds the next separator or line end, 16 bytes at a step.
const char* CellEnd(const char* next, signed char separator) {
  using Bytes = signed char __attribute__((ext_vector_type(16)));
  using Flags = bool __attribute__((ext_vector_type(16)));
  for (Bytes bytes;; next += sizeof bytes) {
    std::memcpy(&bytes, next, sizeof bytes);
    const auto ends = (bytes == separator) | (bytes == '\n') | (bytes == '\r');
    const auto bits = __builtin_bit_cast(uint16_t, __builtin_convertvector(ends, Flags));
    if (bits != 0) return next + std::countr_zero(bits);
  }
}

// Returns null if there is none before `end`.
const char* ClosingQuote(const char* next, const char* end, bool& escaped) {
  for (;; next += 2, escaped = true) {
    next = static_cast<const char*>(std::memchr(next, '"', end - next));
    if (next == nullptr || next[1] != '"') return next;
  }
}

size_t PlainCells(std::string_view line, char separator) {
  return std::ranges::count(line, separator) + 1;
}

}  // namespace

std::string CsvCell::Unescaped() const {
  return escaped ? absl::StrReplaceAll(text, {{"\"\"", "\""}}) : std::string(text);
}

size_t CsvRow::Extent() const {
  size_t extent = cells.size();
  while (extent > 0 && Trim(cells[extent - 1].text).empty()) --extent;
  return extent;
}

std::vector<std::string> CsvRow::Texts() const {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const CsvCell& cell : cells) texts.emplace_back(Trim(cell.Unescaped()));
  return texts;
}

bool MayHideCells(const CsvRow& row, char separator, size_t width) {
  const size_t size = row.cells.size();
  if (row.lines == 1) return size < width && PlainCells(row.text, separator) == width;
  // No cell has both tabs and line breaks, but prose has commas. It seldom fills a last line
  // and another as a row would.
  if (separator == '\t') return true;
  size_t full_lines = 0, cells = 0;
  for (const auto line :
       absl::StrSplit(row.text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    cells = PlainCells(line, separator);
    full_lines += cells >= size;
  }
  return full_lines >= 2 && cells > 1;
}

CsvResult ReadCsvRow(std::string_view text, char separator, bool quotes, CsvRow& row) {
  row.cells.clear();
  row.lines = 1;
  row.hides_separator = false;
  // Files that were joined together have a BOM on later lines too.
  for (const char* next = WithoutBom(text).data();; ++next) {
    while (*next == ' ') ++next;
    const char* const start = next;
    bool wrapped = false;
    if (*start == '"' && quotes) {
      bool escaped = false;
      const char* const close = ClosingQuote(start + 1, text.end(), escaped);
      if (close == nullptr) return CsvResult::kOpenQuote;
      uint64_t line_ends = 0;
      bool parted = false;
      for (next = CellEnd(start + 1, separator); next <= close;
           next = CellEnd(next + 1, separator)) {
        parted |= *next == separator;
        line_ends += *next != separator && LineEndSize(next) == 1;
      }
      wrapped = next == close + 1 || Trim({close + 1, next}).empty();
      if (!wrapped && line_ends > 0) return CsvResult::kStrayQuote;
      if (wrapped) row.cells.emplace_back(std::string_view(start + 1, close), escaped);
      row.lines += line_ends;
      row.hides_separator |= wrapped && parted;
    }
    if (!wrapped) {
      next = CellEnd(start, separator);
      row.cells.emplace_back(std::string_view(start, next));
    }
    if (*next != separator) {
      row.text = text.substr(0, next + LineEndSize(next) - text.data());
      return CsvResult::kRow;
    }
  }
}

}  // namespace randen::cli
