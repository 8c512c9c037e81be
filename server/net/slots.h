#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "server/limits/share.h"

namespace randen {

// How far a connection has come.
enum class Stage {
  // It has sent nothing, or with TLS not a whole first message.
  kSilent,
  // It is in its handshake, or belongs to no caller.
  kStranger,
  kCaller,
  // It was chosen for eviction, and its loop has yet to check that it is still idle.
  kEvicting,
};

// Who holds the slots under the cap on connections, and who is to give one up. No step looks at
// all connections. Not thread-safe.
class Slots {
 public:
  // When a connection's last call ended, by its id. While a call is open, this is in the future.
  using IdleSince = absl::FunctionRef<Clock::time_point(uint64_t)>;

  struct Choice {
    uint64_t connection;
    Stage stage;
  };

  // Gives a connection a slot, or changes its stage. It has been idle since `since` or later.
  void Set(Share holder, Stage stage, Clock::time_point since);
  void Remove(uint64_t connection);

  size_t taken() const { return holders_.size() - evicting(); }
  size_t evicting() const { return Count(Stage::kEvicting); }

  // Reports that a caller came back after a pause. When CPU is scarce, active clients pause for
  // seconds, and evicting them would only add handshakes. So idle means twice the recent pauses.
  void NotePause(Clock::time_point now, Clock::duration pause);
  // Whether NotePause has a use for it. A client that pauses for longer is idle in between.
  static bool IsNotable(Clock::duration pause);

  // These choose a connection to evict, which then has the stage kEvicting. The first takes only an
  // idle caller's. The second also takes one that is not yet a caller's.
  std::optional<Choice> ChooseIdleCaller(Clock::time_point now, IdleSince idle_since);
  std::optional<Choice> ChooseAny(Clock::time_point now, IdleSince idle_since);

  // Whether a named caller's newest connection has a slot that is kept for others. In the last
  // sixteenth of the cap, a caller must leave as many slots free as it held before.
  bool TakesTooMany(uint64_t caller, uint64_t cap) const;

 private:
  // Since when it has been idle, and its id.
  using Entry = std::pair<Clock::time_point, uint64_t>;
  struct Holder {
    uint64_t caller;
    Stage stage;
    Clock::time_point since;
  };

  auto& Queue(Stage stage) { return queues_[static_cast<size_t>(stage)]; }
  size_t Count(Stage stage) const { return queues_[static_cast<size_t>(stage)].size(); }
  std::optional<Entry> Idlest(Stage stage, Clock::time_point now, IdleSince idle_since);
  Choice Choose(Entry entry);
  Clock::duration LeastIdle(Stage stage, Clock::time_point now) const;

  absl::flat_hash_map<uint64_t, Holder> holders_;
  // Calls don't move a connection in its queue. Idlest does, when it finds the time out of date.
  std::array<absl::btree_set<Entry>, 4> queues_;
  absl::flat_hash_map<uint64_t, uint64_t> by_caller_;
  Clock::duration longest_pause_{};
  Clock::time_point pause_noted_;
};

}  // namespace randen
