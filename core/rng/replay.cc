#include "core/rng/replay.h"

#include "absl/strings/str_cat.h"
#include "core/rng/recorded_call.h"

namespace randen {
namespace {

constexpr size_t kMaxReported = 10;

std::string Describe(std::string_view call) { return RecordedCall(call).description(); }

// People count draws from 1.
std::string Difference(std::string_view path, uint64_t number, std::string_view recorded,
                       std::string_view made) {
  return absl::StrCat("the replay diverged at draw ", number + 1, " of ", DescribePath(path),
                      ": the record has ", recorded, ", but the code ", made);
}

std::string Asked(std::string_view call) { return absl::StrCat("asked for ", Describe(call)); }

std::string OtherNamesDiffer(const RecordContents& contents, std::string_view how) {
  return absl::StrCat("the replay diverged among the ", contents.other_names,
                      " names that the record had no room to list: it has ", contents.other_draws,
                      " draws for them, but the code ", how);
}

}  // namespace

Replay::Replay(OpenRecord record) : record_(std::move(record)) {
  for (const RecordContents::Name& name : record_.contents.names) {
    names_[name.path] = {.recorded = &name, .run = RunReader(name.runs)};
  }
}

[[gnu::noinline]] absl::Status Replay::Compare(std::string_view path, const CallLog& log,
                                               std::string_view call) {
  Progress& name = names_[path];
  name.log = &log;
  const std::string difference = name.recorded != nullptr ? CompareListed(path, name, call)
                                                          : CompareUnlisted(path, name, call);
  if (difference.empty()) return absl::OkStatus();
  if (!std::exchange(name.diverged, true) && divergences_.size() <= kMaxReported) {
    divergences_.push_back(difference);
  }
  return {kDiverged, difference};
}

std::string Replay::CompareListed(std::string_view path, Progress& name, std::string_view call) {
  const RecordContents::Name& recorded = *name.recorded;
  const uint64_t number = name.log->draws() - 1;
  if (number >= recorded.draws) return Difference(path, number, "no such draw", Asked(call));
  if (number < recorded.listed_draws) {
    if (number == name.run.end) name.run.Next();
    if (call == name.run.call) return "";
    return Difference(path, number, Describe(name.run.call), Asked(call));
  }
  if (number + 1 < recorded.draws || name.log->SumFrom(recorded.listed_draws) == recorded.sum) {
    return "";
  }
  return absl::StrCat("the replay diverged somewhere in draws ", recorded.listed_draws + 1, " to ",
                      recorded.draws, " of ", DescribePath(path),
                      ", whose calls the record had no room to list");
}

std::string Replay::CompareUnlisted(std::string_view path, const Progress& name,
                                    std::string_view call) {
  const RecordContents& contents = record_.contents;
  const auto may_be_left_out = [&](std::string_view other) {
    return contents.names.empty() || PathOrder()(contents.names.back().path, other);
  };
  if (contents.other_names == 0 || !may_be_left_out(path)) {
    return Difference(path, name.log->draws() - 1, "no such draw", Asked(call));
  }
  if (++other_draws_ < contents.other_draws) return "";
  if (other_draws_ > contents.other_draws) {
    return OtherNamesDiffer(contents,
                            absl::StrCat("also ", Asked(call), " under ", DescribePath(path)));
  }
  uint64_t sum = 0;
  for (const auto& [other, progress] : names_) {
    if (may_be_left_out(other)) sum += progress.log->SumFrom(0);
  }
  return sum == contents.other_sum ? "" : OtherNamesDiffer(contents, "made different ones");
}

absl::Status Replay::Finish() const {
  std::vector<std::string> lines = divergences_;
  for (const RecordContents::Name& recorded : record_.contents.names) {
    const Progress& name = names_.find(recorded.path)->second;
    const uint64_t made = name.log != nullptr ? name.log->draws() : 0;
    if (name.diverged || made >= recorded.draws) continue;
    RunReader run = name.run;
    if (made == run.end) run.Next();
    lines.push_back(Difference(recorded.path, made,
                               made < recorded.listed_draws ? Describe(run.call) : "another draw",
                               absl::StrCat("stopped after ", made, " of ", recorded.draws)));
  }
  if (other_draws_ < record_.contents.other_draws) {
    lines.push_back(OtherNamesDiffer(record_.contents, absl::StrCat("made ", other_draws_)));
  }
  if (lines.empty()) return absl::OkStatus();
  std::string message = lines[0];
  for (size_t i = 1; i < lines.size() && i <= kMaxReported; ++i) {
    absl::StrAppend(&message, "\n", i < kMaxReported ? lines[i] : "and under more names");
  }
  return {kDiverged, message};
}

}  // namespace randen
