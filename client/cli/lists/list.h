// Lists: the entries of a text file, one a line, or of a table's column. docs/reference/cli.md says
// what counts as an entry, which is frozen because session results depend on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/input.h"

namespace randen::cli {

inline constexpr Option kColumnOption = {"column", 'c', "NAME",
                                         "read this column of a CSV or TSV file"};

// Adds the options that settle what a list or a table leaves unclear.
std::vector<Option> WithListOptions(std::vector<Option> options);

struct ListFormat {
  // What the entries are for, which decides what is refused as a likely mistake.
  enum class Purpose {
    // Text that the caller judges, such as weights.
    kText,
    // Only an entry's position counts, so headers, empty rows and errors such as #N/A are refused.
    kItems,
    // Each byte counts, so anything that seems to be no part of the unit is refused too.
    kUnits,
    // Nothing is refused, and only ASCII white space is dropped.
    kRawUnits,
  };

  Purpose purpose = Purpose::kText;
  // None for a plain list. The purpose is that of the first.
  std::vector<std::string_view> columns;
  // Whether a row counts even if its cell in the first column is blank.
  bool keeps_blanks = false;
  // What the user has said, by the options of these names.
  bool no_header = false, no_total = false;
  uint64_t header_line = 0;
  std::optional<std::string_view> quotes;
};

// `column` is the name of the option that names the column.
absl::StatusOr<ListFormat> ChosenListFormat(const CommandLine& arguments,
                                            ListFormat::Purpose purpose,
                                            std::string_view column = kColumnOption.name);

struct ListEntry {
  std::string_view text;
  uint64_t line = 0;
};

// Some lines of a list, or some rows of a table.
struct ListEntries {
  const std::vector<ListEntry>& entries() const { return columns[0]; }

  // One for a plain list, or else the format's. They are equally long.
  std::vector<std::vector<ListEntry>> columns;
  // These are 0 for a plain list. `width` counts all of the table's columns.
  char separator = 0;
  size_t width = 0;
  uint64_t header_line = 0;
};

// A block from Input that has an entry on each line.
struct EntryBlock {
  std::string_view lines;
  uint64_t first_line = 0;
  uint64_t count = 0;
  // Whether the lines need Trim.
  bool padded = false;
};

// Checks a table's entry for its purpose. `plain` tells that it is known to be UTF-8, on one line.
absl::Status CheckCell(const Input& input, ListFormat::Purpose purpose, const ListEntry& entry,
                       bool plain);

using EntrySink = absl::FunctionRef<absl::Status(const ListEntries&)>;
// Returns false to get the block's entries one by one instead.
using BlockSink = absl::FunctionRef<bool(const EntryBlock&)>;

// Hands out the entries in order, as they arrive. `whole`, which is not for units, is offered the
// blocks that need no work for each line.
absl::Status ReadList(Input& input, const ListFormat& format, EntrySink use,
                      std::optional<BlockSink> whole = std::nullopt);

}  // namespace randen::cli
