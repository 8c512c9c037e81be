#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/arguments.h"

namespace randen::cli {

struct Command {
  // One word, or two.
  std::string_view name;
  // As the help shows them.
  std::string_view operands;
  size_t least_operands = 0;
  size_t most_operands = 0;
  std::string_view summary;
  std::string_view details;
  std::vector<Option> options;
  absl::Status (*run)(const Arguments&);
};

Command ShuffleCommand();
Command SampleCommand();
Command AssignCommand();
Command BenchCommand();
// bytes, int, numbers, token, uuid and permute.
std::vector<Command> ValueCommands();
// session ..., info and health.
std::vector<Command> SessionCommands();
// keygen and key ....
std::vector<Command> KeyCommands();

}  // namespace randen::cli
