#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/rng/call_log.h"
#include "core/rng/record.h"

namespace randen {

// A replay's draws differ from the record's. Nothing else in an Rng has this code.
inline constexpr absl::StatusCode kDiverged = absl::StatusCode::kAborted;

// Compares an Rng's draws with a record's.
class Replay {
 public:
  explicit Replay(OpenRecord record);

  // Takes a draw that has just gone into the log of `path`. The log must outlive this object.
  absl::Status Compare(std::string_view path, const CallLog& log, std::string_view call);

  // Fails with the first divergence of each name, including recorded draws that were never made.
  absl::Status Finish() const;

 private:
  struct Progress {
    // Null if the record doesn't list this name.
    const RecordContents::Name* recorded = nullptr;
    const CallLog* log = nullptr;
    RunReader run;
    bool diverged = false;
  };

  // These return what differs, or nothing.
  static std::string CompareListed(std::string_view path, Progress& name, std::string_view call);
  std::string CompareUnlisted(std::string_view path, const Progress& name, std::string_view call);

  const OpenRecord record_;
  std::map<std::string_view, Progress, PathOrder> names_;
  // The draws so far under names that the record left out.
  uint64_t other_draws_ = 0;
  std::vector<std::string> divergences_;
};

}  // namespace randen
