#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/input.h"
#include "client/cli/lists/list.h"
#include "client/cli/output.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

std::optional<Experiment::Arm> ParseArm(std::string_view text) {
  const size_t equals = text.rfind('=');
  const std::string_view name = text.substr(0, equals);
  // A tab or a newline in a name would forge a column or a row of the output.
  if (equals == text.npos || std::ranges::any_of(name, absl::ascii_iscntrl)) return std::nullopt;
  const std::string_view share = text.substr(equals + 1);
  const size_t colon = share.find(':');
  const std::optional<double> first = ParseReal(share.substr(0, colon));
  if (!first) return std::nullopt;
  if (colon == share.npos) return Experiment::Arm{.name = name, .weight = *first};
  const std::optional<double> to = ParseReal(share.substr(colon + 1));
  if (!to) return std::nullopt;
  return Experiment::Arm{.name = name, .range = Experiment::Range{*first, *to}};
}

absl::StatusOr<std::vector<Experiment::Arm>> ChosenArms(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(arguments.Require("arm"));
  std::vector<Experiment::Arm> arms;
  for (const std::string_view text : arguments.All("arm")) {
    const std::optional<Experiment::Arm> arm = ParseArm(text);
    if (!arm) {
      return UsageError(absl::StrCat("--arm is ", Quote(text),
                                     "; it must be NAME=WEIGHT or NAME=FROM:TO, such as control=90 "
                                     "or holdout=0:10, with no control character in NAME"));
    }
    arms.push_back(*arm);
    if (arm->range.has_value() != arms[0].range.has_value()) {
      return UsageError("either every --arm has a weight, or every --arm has a range");
    }
  }
  return arms;
}

absl::Status AssignList(const CommandLine& arguments) {
  const auto purpose =
      arguments.Has("raw") ? ListFormat::Purpose::kRawUnits : ListFormat::Purpose::kUnits;
  RANDEN_ASSIGN_OR_RETURN(const ListFormat format, ChosenListFormat(arguments, purpose));
  RANDEN_ASSIGN_OR_RETURN(const auto arms, ChosenArms(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenSessionDraw(arguments));
  // Wrong arms are an error before any input comes, and if none does.
  RANDEN_RETURN_IF_ERROR(draw.Assign({}, arms).status());
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(arguments.Operand(0, "-")));
  Output output(arguments);
  std::vector<std::string_view> units;
  RANDEN_RETURN_IF_ERROR(ReadList(input, format, [&](const ListEntries& piece) -> absl::Status {
    units.resize(piece.entries().size());
    std::ranges::transform(piece.entries(), units.begin(), &ListEntry::text);
    RANDEN_ASSIGN_OR_RETURN(const std::vector<uint64_t> chosen, draw.Assign(units, arms));
    for (size_t i = 0; i < units.size(); ++i) {
      output.WriteLine(units[i], '\t');
      output.WriteLine(chosen[i] < arms.size() ? arms[chosen[i]].name : "");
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
          "It reads one unit a line, or a column, and writes the unit, a tab and its arm. The\n"
          "session's path names the experiment. An arm may have a range of percentages in place\n"
          "of a weight, as in holdout=0:10; it then keeps its units however the others change.\n"
          "A unit in no range gets an empty arm.",
      .options = WithListOptions(
          {{"arm", 0, "NAME=WEIGHT", "an arm, or NAME=FROM:TO; repeat for each", true},
           kColumnOption,
           {"raw", 0, "", "take quotes, commas and all else as part of the unit"}}),
      .run = AssignList,
  };
}

}  // namespace randen::cli
