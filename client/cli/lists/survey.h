// A quick look at a block of a list, which spares most blocks any work for each line.
#pragma once

#include <cstdint>
#include <string_view>

namespace randen::cli {

// Each flag errs on the side of more work.
struct BlockSurvey {
  uint64_t line_feeds = 0;
  // It is UTF-8 with no NUL.
  bool is_text = true;
  // Each LF ends a line with one entry, which is neither an empty row nor a spreadsheet's error.
  bool has_entry_on_each_line = true;
  // An entry may have white space or a CR after it.
  bool padded = false;
  // It has a comma, a semicolon or a tab.
  bool has_separator = false;
};

// `block` comes from Input, and ends in LF.
BlockSurvey Survey(std::string_view block);

}  // namespace randen::cli
