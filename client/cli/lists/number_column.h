#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/input.h"

namespace randen::cli {

inline constexpr Option kDecimalMarkOption = {"decimal-mark", 0, ".|,",
                                              "the decimal mark of a column's numbers"};

// Reads the numbers of one column. In a table they may have a decimal comma, and marks between
// thousands; the first that shows its decimal mark decides for all. Errors quote the text.
class NumberColumn {
 public:
  static absl::StatusOr<NumberColumn> Chosen(const CommandLine& arguments);

  // `separator` is the table's, or 0 in a plain list, where a comma could start a second column.
  absl::StatusOr<double> Real(std::string_view text, char separator, uint64_t line);
  // Also takes "12.0", as which many programs write a whole number.
  absl::StatusOr<int64_t> Integer(std::string_view text, char separator, uint64_t line);

  // Call this before using the numbers. It fails if 12.000 was read as 12, and none has borne that
  // out. If only their ratios count, that is no matter as long as they all have such a point.
  absl::Status CheckMark(const Input& input, bool as_ratios) const;

 private:
  // 0 until a number has shown it.
  char decimal_mark_ = 0;
  std::string unsure_text_;
  uint64_t unsure_line_ = 0;
  bool has_whole_ = false;
};

}  // namespace randen::cli
