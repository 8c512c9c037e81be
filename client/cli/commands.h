#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/command_line.h"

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
  // These two may be null. They hold what takes time to find out, so other commands don't wait.
  std::vector<Option> (*more_options)() = nullptr;
  std::string (*more_help)(const CommandLine&) = nullptr;
  absl::Status (*run)(const CommandLine&);
};

Command ShuffleCommand();
Command SampleCommand();
Command AssignCommand();
Command ListCommand();
Command NumbersCommand();
Command BenchCommand();
// bytes, int, token, uuid and permute.
std::vector<Command> ValueCommands();
// session ..., info and health.
std::vector<Command> SessionCommands();
// record export and record show.
std::vector<Command> RecordCommands();
// keygen and key ....
std::vector<Command> KeyCommands();

}  // namespace randen::cli
