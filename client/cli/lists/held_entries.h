// What `sample` chooses from when it holds its whole input.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/input.h"
#include "client/cli/lines.h"

namespace randen::cli {

// Whether the input is lines of bytes rather than a list.
inline bool IsRaw(const CommandLine& arguments) {
  return arguments.Has("raw") || arguments.Has(kZeroOption.name);
}

struct HeldEntries {
  Lines lines;
  // One for each line, or none if no option gives any.
  std::vector<double> weights;
  // Whether the lines still need trimming, which is quicker done for only those that are picked.
  bool padded = false;
};

// Reads the input, and the weights of --weights or --weights-column.
absl::StatusOr<HeldEntries> HoldEntries(const CommandLine& arguments, Input& input);

}  // namespace randen::cli
