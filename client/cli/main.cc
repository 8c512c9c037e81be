#include "client/cli/main.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iterator>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/globals.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/cli/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/output.h"
#include "core/status_macros.h"
#include "core/version.h"

namespace randen::cli {
namespace {

std::vector<Command> AllCommands() {
  std::vector<Command> commands = {ShuffleCommand(), SampleCommand(), AssignCommand(),
                                   ListCommand(), NumbersCommand()};
  for (const auto& group : {ValueCommands(), SessionCommands(), RecordCommands(), KeyCommands()}) {
    commands.insert(commands.end(), group.begin(), group.end());
  }
  commands.push_back(BenchCommand());
  return commands;
}

std::string OptionsHelp(std::span<const Option> options) {
  std::string text;
  for (const Option& one : options) {
    const std::string letter = one.letter != 0 ? std::string{'-', one.letter, ','} : "";
    absl::StrAppendFormat(&text, "  %3s --%-19s %s\n", letter,
                          absl::StrCat(one.name, " ", one.value), one.help);
  }
  return text;
}

std::string GeneralHelp(std::span<const Command> commands) {
  std::string text =
      "usage: randen [OPTION]... COMMAND [ARG]...\n\n"
      "Results are fresh, unless --seed or --session makes them repeatable. With no daemon\n"
      "they are made in-process, and are the same.\n\nCommands:\n";
  for (const Command& command : commands) {
    absl::StrAppendFormat(&text, "  %-16s%s\n", command.name, command.summary);
  }
  return absl::StrCat(text, "\nOptions, before or after the command:\n",
                      OptionsHelp(kGlobalOptions),
                      "\n`randen COMMAND --help` tells more. Exit status: 1 for a failure, 2 for "
                      "wrong usage.\n");
}

std::string CommandHelp(const Command& command, const CommandLine& arguments) {
  std::string text = absl::StrCat("usage: randen ", command.name, " [OPTION]...",
                                  command.operands.empty() ? "" : " ", command.operands, "\n",
                                  command.summary, "\n");
  if (!command.details.empty()) absl::StrAppend(&text, "\n", command.details, "\n");
  if (!command.options.empty()) absl::StrAppend(&text, "\n", OptionsHelp(command.options));
  if (command.more_help != nullptr) absl::StrAppend(&text, "\n", command.more_help(arguments));
  return text + "\n`randen --help` lists the options for the daemon and the session.\n";
}

// Null if the command line ends first. `name` gets the words that were read.
absl::StatusOr<const Command*> ReadCommand(CommandLine& arguments,
                                           std::span<const Command> commands, std::string& name) {
  for (std::vector<std::string_view> choices;; name += ' ') {
    RANDEN_ASSIGN_OR_RETURN(const auto word, arguments.ReadToOperand(kGlobalOptions));
    if (!word && (arguments.Has("help") || arguments.Has("version"))) return nullptr;
    if (!word && choices.empty()) return UsageError("a command is required");
    if (!word)
      return UsageError(absl::StrCat(name, "takes one of: ", absl::StrJoin(choices, ", ")));
    name += *word;
    choices.clear();
    for (const Command& command : commands) {
      if (command.name == name) return &command;
      std::string_view rest = command.name;
      if (absl::ConsumePrefix(&rest, name + ' ')) choices.push_back(rest);
    }
    if (choices.empty()) return UsageError(absl::StrCat("unknown command ", Quote(name)));
  }
}

// Sets `help_for` to the command, once that is known.
absl::Status RunCommandLine(CommandLine& arguments, std::string& help_for) {
  const std::vector<Command> commands = AllCommands();
  std::string name;
  RANDEN_ASSIGN_OR_RETURN(const Command* command, ReadCommand(arguments, commands, name));
  if (command != nullptr) {
    absl::StrAppend(&help_for, " ", name);
    std::vector<Option> options = command->options;
    std::ranges::copy(kGlobalOptions, std::back_inserter(options));
    if (command->more_options != nullptr) {
      std::ranges::copy(command->more_options(), std::back_inserter(options));
    }
    RANDEN_RETURN_IF_ERROR(arguments.ReadRest(options));
  }
  if (arguments.Has("version")) return Print(absl::StrCat("randen ", kVersion, "\n"));
  if (command == nullptr) return Print(GeneralHelp(commands));
  if (arguments.Has("help")) return Print(CommandHelp(*command, arguments));
  const auto& operands = arguments.operands();
  if (operands.size() < command->least_operands) {
    return UsageError(absl::StrCat(name, " takes ", command->operands));
  }
  if (operands.size() > command->most_operands) {
    return UsageError(absl::StrCat("extra operand ", Quote(operands[command->most_operands])));
  }
  try {
    return command->run(arguments);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

void PrepareProcess() {
  // A closed pipe ends the program quietly, even under a parent that ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  // Passing the limit on file size is a failed write like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  // A core dump could hold a key.
  const rlimit none = {};
  setrlimit(RLIMIT_CORE, &none);
  // gRPC's log would only repeat the errors that its calls return.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
}

}  // namespace
}  // namespace randen::cli

int RandenMain(int argc, char** argv) {
  randen::cli::PrepareProcess();
  randen::cli::CommandLine arguments(argc, argv);
  std::string help_for = "randen";
  const absl::Status status = randen::cli::RunCommandLine(arguments, help_for);
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "randen: %s\n", status.message());
  if (!randen::cli::IsUsageError(status)) return 1;
  absl::FPrintF(stderr, "Try `%s --help`.\n", help_for);
  return 2;
}
