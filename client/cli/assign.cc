#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

absl::StatusOr<std::vector<Experiment::Arm>> ChosenArms(const Arguments& arguments) {
  RANDEN_RETURN_IF_ERROR(arguments.Require("arm"));
  std::vector<Experiment::Arm> arms;
  for (const std::string_view text : arguments.All("arm")) {
    const size_t equals = text.rfind('=');
    const std::string_view name = text.substr(0, equals);
    const auto weight = equals == text.npos ? std::nullopt : ParseReal(text.substr(equals + 1));
    // A tab or a newline in a name would forge a column or a row of the output.
    if (!weight || std::ranges::any_of(name, absl::ascii_iscntrl)) {
      return UsageError(absl::StrCat("--arm is ", Quote(text),
                                     "; it must be NAME=WEIGHT, such as control=90, with no "
                                     "control character in NAME"));
    }
    arms.push_back({name, *weight});
  }
  return arms;
}

absl::Status Run(const Arguments& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const auto arms, ChosenArms(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenSessionDraw(arguments));
  // Wrong arms are an error before any input comes, and if none does.
  RANDEN_RETURN_IF_ERROR(draw.Assign({}, arms).status());
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(arguments.Operand(0, "-")));
  Output output(arguments);
  std::vector<std::string_view> units;
  RANDEN_RETURN_IF_ERROR(
      input.ReadEntries([&](std::span<const Input::Entry> entries) -> absl::Status {
        units.resize(entries.size());
        std::ranges::transform(entries, units.begin(), &Input::Entry::text);
        RANDEN_ASSIGN_OR_RETURN(const std::vector<uint64_t> chosen, draw.Assign(units, arms));
        for (size_t i = 0; i < units.size(); ++i) {
          output.WriteLine(units[i], '\t');
          output.WriteLine(arms[chosen[i]].name);
        }
        // Whoever feeds a pipe may wait for the answer before sending more.
        output.Flush();
        return output.status();
      }));
  return output.Finish();
}

}  // namespace

Command AssignCommand() {
  return {
      .name = "assign",
      .operands = "--arm NAME=WEIGHT... [FILE]",
      .most_operands = 1,
      .summary = "assign units, such as user ids, to the arms of an experiment",
      .details =
          "It reads one unit a line, and writes the unit, a tab and its arm. The session's\n"
          "path names the experiment. Blank lines and white space around a unit are dropped.",
      .options = {{"arm", 0, "NAME=WEIGHT", "an arm and its share; repeat for each", true}},
      .run = Run,
  };
}

}  // namespace randen::cli
