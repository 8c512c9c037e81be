// `randen sample`. docs/reference/cli.md specifies its session results, which are frozen.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/line_reservoir.h"
#include "client/cli/lines.h"
#include "client/cli/lists/held_entries.h"
#include "client/cli/lists/list.h"
#include "client/cli/lists/number_column.h"
#include "client/cli/output.h"
#include "client/cli/text.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// Part of the format of session results, whatever a request can hold: up to this many weights give
// the result of the Sample call, and more give that of the local stream.
constexpr size_t kMostWeightsForSampleCall = 1'000'000;

// For a sampler that runs here, because its input can't be sent.
absl::StatusOr<std::unique_ptr<Stream>> OpenLocalStream(const Draw& draw,
                                                        std::string_view purpose) {
  RANDEN_ASSIGN_OR_RETURN(const NodeKey node, draw.LocalNode());
  const Generator generator = draw.session() ? draw.session()->generator : Generator::kRanden;
  return Substream(BestKernel(), node, generator).Open(purpose, 0);
}

absl::Status TooFew(const CommandLine& arguments, const Input& input, uint64_t count,
                    uint64_t size) {
  return absl::InvalidArgumentError(absl::StrCat("can't pick ", count, " from the ", size,
                                                 IsRaw(arguments) ? " lines of " : " entries of ",
                                                 input.name()));
}

absl::Status OfferRawLines(Input& input, char delimiter, LineReservoir& reservoir) {
  while (true) {
    RANDEN_ASSIGN_OR_RETURN(const std::string_view block, input.NextBlock(delimiter));
    if (block.empty()) return absl::OkStatus();
    LineFinder finder(block, delimiter);
    reservoir.Offer(finder.CountLines(), [&](uint64_t k) {
      const std::string_view line = finder.Find(k);
      return line.substr(0, line.size() - 1);
    });
  }
}

absl::Status OfferList(const CommandLine& arguments, Input& input, LineReservoir& reservoir) {
  RANDEN_ASSIGN_OR_RETURN(const ListFormat format,
                          ChosenListFormat(arguments, ListFormat::Purpose::kItems));
  return ReadList(
      input, format,
      [&](const ListEntries& piece) {
        reservoir.Offer(piece.entries().size(),
                        [&](uint64_t k) { return piece.entries()[k].text; });
        return absl::OkStatus();
      },
      [&](const EntryBlock& block) {
        LineFinder finder(block.lines, '\n');
        reservoir.Offer(block.count, [&](uint64_t k) { return TrimLine(finder.Find(k)); });
        return true;
      });
}

absl::Status WriteReservoir(const CommandLine& arguments, const Draw& draw, Input& input,
                            uint64_t count, Output& output) {
  RANDEN_ASSIGN_OR_RETURN(const auto stream, OpenLocalStream(draw, "reservoir"));
  LineReservoir reservoir(*stream, count, ChosenDelimiter(arguments));
  RANDEN_RETURN_IF_ERROR(IsRaw(arguments)
                             ? OfferRawLines(input, ChosenDelimiter(arguments), reservoir)
                             : OfferList(arguments, input, reservoir));
  if (reservoir.size() < count) return TooFew(arguments, input, count, reservoir.size());
  reservoir.Write(output);
  return absl::OkStatus();
}

// `weights` must outlive the result.
Sequence<uint64_t> LocalWeightedIndices(const Draw& draw, std::span<const double> weights,
                                        Replacement replacement) {
  return Sequence<uint64_t>([=](Slice slice, Sink<uint64_t> sink) -> absl::Status {
    RANDEN_ASSIGN_OR_RETURN(const auto stream, OpenLocalStream(draw, "sample"));
    const auto sampler =
        replacement == Replacement::kWith ? DrawWeighted<uint64_t> : DrawWeightedSubset<uint64_t>;
    // Each piece takes a pass over the weights, so it is as long as they are.
    std::vector<uint64_t> piece;
    uint64_t done = 0;
    do {
      piece.resize(std::min<uint64_t>(*slice.count - done, weights.size()));
      RANDEN_RETURN_IF_ERROR(sampler(*stream, weights, done, piece));
      RANDEN_RETURN_IF_ERROR(sink(piece));
      done += piece.size();
    } while (done < *slice.count);
    return absl::OkStatus();
  });
}

absl::Status WriteByIndex(const CommandLine& arguments, const Draw& draw, Input& input,
                          uint64_t count, Output& output) {
  const auto replacement = arguments.Has("repeat") ? Replacement::kWith : Replacement::kWithout;
  RANDEN_ASSIGN_OR_RETURN(const HeldEntries items, HoldEntries(arguments, input));
  const auto& [lines, weights, padded] = items;
  if (count > lines.size() && (replacement == Replacement::kWithout || lines.size() == 0)) {
    return TooFew(arguments, input, count, lines.size());
  }
  Sequence<uint64_t> indices = draw.SampledIndices(lines.size(), replacement);
  if (!weights.empty()) {
    indices = weights.size() <= kMostWeightsForSampleCall
                  ? draw.WeightedIndices(weights, replacement)
                  : LocalWeightedIndices(draw, weights, replacement);
  }
  return output.WriteAll(indices, {.count = count}, [&](std::span<const uint64_t> piece) {
    padded ? lines.WriteTrimmed(piece, output) : lines.Write(piece, output);
  });
}

absl::Status CheckColumnOptions(const CommandLine& arguments) {
  if (IsRaw(arguments)) {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("column", "can't be combined with --raw or -z"));
  }
  if (arguments.Text("weights-column") == "") return UsageError("--weights-column is empty");
  if (arguments.Has("column") || arguments.Has("weights")) return absl::OkStatus();
  return arguments.Forbid("weights-column", "needs --column, or a table in --weights");
}

absl::Status SampleList(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(arguments.Require("count"));
  RANDEN_RETURN_IF_ERROR(CheckColumnOptions(arguments));
  RANDEN_ASSIGN_OR_RETURN(const uint64_t count, arguments.Count("count", 0));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenOrderDraw(arguments));
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(arguments.Operand(0, "-")));
  Output output(arguments);
  output.Protect(input.file_status());
  RANDEN_RETURN_IF_ERROR(arguments.Has("weights") || arguments.Has("weights-column") ||
                                 arguments.Has("repeat")
                             ? WriteByIndex(arguments, draw, input, count, output)
                             : WriteReservoir(arguments, draw, input, count, output));
  return output.Finish();
}

}  // namespace

Command SampleCommand() {
  return {
      .name = "sample",
      .operands = "-n N [FILE]",
      .most_operands = 1,
      .summary = "pick N entries of a list, with or without weights",
      .details =
          "It reads one entry a line, or a column, from FILE or standard input. Blank lines\n"
          "and white space around an entry don't count. In a session, a smaller N gives the\n"
          "first of the same entries. Without -r or weights, it holds only N in memory.",
      .options =
          WithListOptions({{"count", 'n', "N", "how many to pick; fewer entries are an error"},
                           {"repeat", 'r', "", "pick with replacement"},
                           kColumnOption,
                           {"weights", 'w', "FILE", "a list of numbers: the weight of each entry"},
                           {"weights-column", 0, "NAME", "take weights from this column"},
                           kDecimalMarkOption,
                           {"raw", 0, "", "take lines as bytes, blank ones too"},
                           kOutputOption,
                           kZeroOption}),
      .run = SampleList,
  };
}

}  // namespace randen::cli
