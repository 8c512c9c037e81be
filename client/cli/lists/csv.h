// The syntax of CSV and TSV: RFC 4180, with any separator and any kind of line end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace randen::cli {

struct CsvCell {
  std::string Unescaped() const;

  // Without the quotes around it.
  std::string_view text;
  // Whether `text` has "" for a quote.
  bool escaped = false;
};

struct CsvRow {
  // The number of cells up to the last that is not blank.
  size_t Extent() const;
  std::vector<std::string> Texts() const;

  std::vector<CsvCell> cells;
  // With its line end.
  std::string_view text;
  uint64_t lines = 0;
  // Whether a separator stands between quotes.
  bool hides_separator = false;
};

enum class CsvResult {
  kRow,
  // The text ends inside quotes.
  kOpenQuote,
  // A quote runs into a later line, and closes in the middle of a cell.
  kStrayQuote,
};

// Reads the first row of `text`, which is the end of a block from Input. A quote that doesn't wrap
// its whole cell is part of the cell, as writers of plain TSV mean it.
CsvResult ReadCsvRow(std::string_view text, char separator, bool quotes, CsvRow& row);

// Whether the row would also fit a table of that width if its quotes were text, such as ditto or
// inch marks.
bool MayHideCells(const CsvRow& row, char separator, size_t width);

// The bytes of the LF, CRLF or CR at `end`, in a text that ends in LF.
inline size_t LineEndSize(const char* end) { return end[0] == '\r' && end[1] == '\n' ? 2 : 1; }

}  // namespace randen::cli
