// Columns of a CSV or TSV file, as spreadsheets and databases export them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "client/cli/lists/list.h"

namespace randen::cli {

// Some rows of a table, none of them blank.
struct TableRows {
  // For NumberColumn. A single column shows no separator, and so says as little as tabs do.
  char SeenSeparator() const { return width > 1 ? separator : '\t'; }

  // For each row, a cell of each column that was asked for, with its white space.
  std::vector<std::string_view> cells;
  // Where each row starts.
  std::vector<uint64_t> lines;
  char separator = ',';
  // The columns that the table has in all.
  size_t width = 0;
  // Whether they are all UTF-8 text, and on one line each.
  bool plain = false;
  // 0 if there is no header.
  uint64_t header_line = 0;
};

using RowSink = absl::FunctionRef<absl::Status(const TableRows&)>;

// Hands out the format's columns as their rows arrive.
absl::Status ReadTable(Input& input, const ListFormat& format, RowSink use);

}  // namespace randen::cli
