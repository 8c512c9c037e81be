#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/input.h"
#include "client/cli/lists/csv.h"

namespace randen::cli {

// Whether the text is a word for a total, with or without figures after it, as in "Summe: 3".
bool IsCalledTotal(std::string_view text);

absl::Status TotalError(const Input& input, uint64_t line);

// A number with a point as its decimal mark, and with a comma.
using Readings = double __attribute__((ext_vector_type(2)));

// Finds a table's row of totals. Words alone would miss languages, and sums alone would take the 3
// of 1, 2, 3 for one, so both count.
class Totals {
 public:
  // `entry` is the chosen cell. If it is blank, the row can't be picked, and is no fault.
  void Add(std::span<const CsvCell> cells, std::string_view entry, uint64_t line);
  // Call this before the text of those rows goes away.
  void EndBlock();

  // 0 if no row so far would be a total, were the table to end here.
  uint64_t line() const { return std::max({certain_, last_.total, last_with_numbers_.total}); }

 private:
  struct Column {
    Readings sums = 0;
    uint64_t terms = 0;
  };
  struct Row {
    std::string_view label, entry;
    uint64_t line = 0;
    // Its line, if it is a total.
    uint64_t total = 0;
  };

  std::vector<Column> columns_;
  // `last_` is empty if the last row has numbers.
  Row last_, last_with_numbers_;
  uint64_t certain_ = 0;
};

}  // namespace randen::cli
