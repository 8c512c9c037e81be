#include "client/cli/lists/held_entries.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "client/cli/lists/list.h"
#include "client/cli/lists/number_column.h"
#include "client/cli/text.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// Where a list had blank rows. If two lists that belong together have them in different places,
// each has probably lost a value, and the entries between no longer match.
struct Gaps {
  void Add(const ListEntries& piece) {
    last_line = std::max(last_line, piece.header_line);
    for (const ListEntry& entry : piece.entries()) AddRun(entry.line, 1);
  }

  // Adds `count` entries on consecutive lines.
  void AddRun(uint64_t first_line, uint64_t count) {
    if (first_line > last_line + 1) positions.push_back(entries);
    last_line = first_line + count - 1;
    entries += count;
  }

  uint64_t entries = 0, last_line = 0;
  std::vector<uint64_t> positions;
};

// The weights are the piece's last column.
absl::Status AddWeights(const Input& input, const ListEntries& piece, NumberColumn& column,
                        std::vector<double>& weights) {
  for (const ListEntry& entry : piece.columns.back()) {
    const absl::StatusOr<double> weight = column.Real(entry.text, piece.separator, entry.line);
    // The sampler judges what may be a zero with rounding.
    if (!weight.ok() || *weight < -1e-12 || !std::isfinite(*weight)) {
      return input.LineError(
          entry.line,
          absl::StrCat("the weight ",
                       weight.ok() ? Excerpt(entry.text) + " is negative or infinite"
                                   : weight.status().message(),
                       piece.separator == 0 ? "; for a table, pass --weights-column NAME" : ""));
    }
    weights.push_back(*weight);
  }
  return absl::OkStatus();
}

absl::Status ReadListedItems(const CommandLine& arguments, Input& input, Gaps& gaps,
                             HeldEntries& items) {
  RANDEN_ASSIGN_OR_RETURN(ListFormat format,
                          ChosenListFormat(arguments, ListFormat::Purpose::kItems));
  RANDEN_ASSIGN_OR_RETURN(NumberColumn column, NumberColumn::Chosen(arguments));
  const bool weighted = arguments.Has("weights-column") && !arguments.Has("weights");
  if (weighted) format.columns.push_back(*arguments.Text("weights-column"));
  if (format.columns.empty()) items.lines.Reserve(input.file_status().st_size);
  RANDEN_RETURN_IF_ERROR(ReadList(
      input, format,
      [&](const ListEntries& piece) {
        for (const ListEntry& entry : piece.entries()) items.lines.AddLine(entry.text);
        gaps.Add(piece);
        if (!weighted) return absl::OkStatus();
        return AddWeights(input, piece, column, items.weights);
      },
      [&](const EntryBlock& block) {
        items.padded |= block.padded;
        items.lines.AddBlock(block.lines, block.count);
        gaps.AddRun(block.first_line, block.count);
        return true;
      }));
  return column.CheckMark(input, /*as_ratios=*/true);
}

absl::Status ReadWeightsFile(const CommandLine& arguments, const Input& items_input,
                             const Gaps& items_gaps, HeldEntries& items) {
  RANDEN_ASSIGN_OR_RETURN(
      const ListFormat format,
      ChosenListFormat(arguments, ListFormat::Purpose::kText, "weights-column"));
  RANDEN_ASSIGN_OR_RETURN(NumberColumn column, NumberColumn::Chosen(arguments));
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(*arguments.Text("weights")));
  Gaps gaps;
  RANDEN_RETURN_IF_ERROR(ReadList(input, format, [&](const ListEntries& piece) {
    gaps.Add(piece);
    return AddWeights(input, piece, column, items.weights);
  }));
  if (items.weights.size() != items.lines.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        input.name(), " has ", items.weights.size(), " weights, but ", items_input.name(), " has ",
        items.lines.size(), IsRaw(arguments) ? " lines" : " entries; blank lines don't count"));
  }
  const std::vector<uint64_t>&ours = gaps.positions, &theirs = items_gaps.positions;
  if (std::ranges::includes(ours, theirs) || std::ranges::includes(theirs, ours)) {
    return column.CheckMark(input, /*as_ratios=*/true);
  }
  const auto [here, there] = std::ranges::mismatch(ours, theirs);
  return absl::InvalidArgumentError(absl::StrCat(
      input.name(), " and ", items_input.name(),
      " have blank rows in different places, so weights may not match entries from number ",
      std::min(*here, *there) + 1, " on; fill those rows in or remove them"));
}

}  // namespace

absl::StatusOr<HeldEntries> HoldEntries(const CommandLine& arguments, Input& input) {
  Gaps gaps;
  HeldEntries items;
  if (IsRaw(arguments)) {
    RANDEN_ASSIGN_OR_RETURN(items.lines, Lines::Read(input, ChosenDelimiter(arguments)));
  } else {
    RANDEN_RETURN_IF_ERROR(ReadListedItems(arguments, input, gaps, items));
  }
  if (arguments.Has("weights")) {
    RANDEN_RETURN_IF_ERROR(ReadWeightsFile(arguments, input, gaps, items));
  }
  return items;
}

}  // namespace randen::cli
