#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "server/callers/caller_table.h"
#include "server/callers/watched_keys.h"
#include "server/condition.h"

namespace randen {

// Keeps the table of callers up to date with the callers file and the key directories, and logs
// what changes. Only file_failing and the two counts may be read from other threads.
class CallerLoader {
 public:
  explicit CallerLoader(CallerOptions options) : options_(std::move(options)) {}

  // Makes the first table, and logs nothing. A bad callers file is an error. A bad key directory
  // is one only without a callers file: with one, a team's mistake must not keep the others out.
  absl::Status Start();

  // Logs the callers and their keys. Call it once, after Start.
  void LogStart() const;

  // Reads what has changed, and returns whether there is a new table. A file or a directory
  // that is bad keeps its last good contents, and holds up nothing else.
  bool Refresh();

  // Not null once Start has succeeded.
  std::shared_ptr<const CallerTable> table() const { return table_; }

  bool file_failing() const { return file_.failing(); }
  // Over all key directories: the changes of a ring after the start, and the failed reads.
  uint64_t key_changes() const { return key_changes_; }
  uint64_t key_failures() const { return key_failures_; }

 private:
  // These three return whether anything changed.
  absl::StatusOr<bool> ReadFile();
  bool RefreshFile();
  bool RefreshKeys();
  // Makes `keys_` watch the directory of each caller in `listed_`, and no others.
  void WatchListed();
  void Publish();

  const CallerOptions options_;
  // The last good file, and its callers without their keys.
  std::optional<std::string> good_text_;
  CallerTable listed_;
  // By caller, so that one's last good keys never pass to another that is given its directory.
  std::map<std::string, WatchedKeys> keys_;
  size_t refreshes_ = 0;

  Condition file_{"keeping the last good callers", "the callers file is good again"};
  std::atomic<uint64_t> key_changes_ = 0;
  std::atomic<uint64_t> key_failures_ = 0;
  std::shared_ptr<const CallerTable> table_;
};

}  // namespace randen
