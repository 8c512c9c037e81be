// `randen list`, which shows what `sample` would choose from.
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/lists/list.h"
#include "client/cli/output.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

absl::Status PrintList(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(ForbidSession(arguments));
  RANDEN_ASSIGN_OR_RETURN(const ListFormat format,
                          ChosenListFormat(arguments, ListFormat::Purpose::kItems));
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(arguments.Operand(0, "-")));
  Output output(arguments);
  RANDEN_RETURN_IF_ERROR(ReadList(
      input, format,
      [&](const ListEntries& piece) {
        for (const ListEntry& entry : piece.entries()) output.WriteLine(entry.text);
        return output.status();
      },
      [&](const EntryBlock& block) {
        if (!block.padded) output.Write(block.lines);
        return !block.padded;
      }));
  return output.Finish();
}

}  // namespace

Command ListCommand() {
  return {
      .name = "list",
      .operands = "[FILE]",
      .most_operands = 1,
      .summary = "write the entries of a list as `sample` reads them, one a line",
      .options = WithListOptions({kColumnOption}),
      .run = PrintList,
  };
}

}  // namespace randen::cli
