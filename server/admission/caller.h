#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "core/requests/drawer.h"
#include "server/admission/share.h"
#include "server/admission/work_quota.h"
#include "server/callers/caller_table.h"
#include "server/log.h"
#include "server/metrics/counters.h"
#include "server/metrics/exposition.h"

namespace randen {

// A caller while the daemon runs: its drawer, which holds its keys alone, its quotas, and what it
// has used. Thread-safe.
class Caller final : private DrawObserver {
 public:
  struct SeatReturner {
    void operator()(Caller* caller) const { --caller->connections_; }
  };
  // Counts as one of the caller's connections. It must not outlive the caller.
  using Seat = std::unique_ptr<Caller, SeatReturner>;

  // `id` is for its Share. Its drawer gets `options`, with the grant's name and sessions policy.
  // `audit` hears of each key's first use.
  Caller(uint64_t id, const CallerGrant& grant, Drawer::Options options, Counters& counters,
         RationedLog& audit);

  // False if the grant has another sessions policy or key directory. A connection outlives its
  // identity by a second or so, and must not meanwhile gain what was granted only to others.
  bool CanTake(const CallerGrant& grant) const;
  // Takes the grant's keys and quotas.
  void Update(const CallerGrant& grant);

  // Ends its calls and streams at their next step, before its connections are closed.
  void Retire() { retired_ = true; }
  absl::Status CheckNotRetired() const;

  uint64_t id() const { return id_; }
  const std::string& name() const { return drawer_.options().caller; }
  const Drawer& drawer() const { return drawer_; }

  // Null at the caller's max_connections.
  Seat TakeSeat();
  absl::Status RefuseConnection();

  // How long a stream must wait before its next piece. It waits until half a second's work is saved
  // up, so that the caller's other calls are not refused for as long as it runs.
  Clock::duration StreamPause(Clock::time_point now) const {
    return quota_.Debt(now - WorkQuota::kMostSaved / 2);
  }
  // A refusal while the caller owes work.
  absl::Status CheckQuota(Clock::time_point now);
  void Spend(uint64_t work, Clock::time_point now);

  bool keys_failing() const { return keys_failing_; }

  void CountCall() { calls_.fetch_add(1, std::memory_order_relaxed); }
  void CountOverload() { ++overloads_; }

  void Export(Exposition& page) const;

 private:
  void OnDraw(v1::Mode mode, std::string_view key_id, uint64_t bytes, uint64_t items) override;
  void ExportKeys(Exposition& page) const;
  bool named() const { return id_ != Share::kEverybody; }

  const uint64_t id_;
  const std::string key_directory_;
  Counters& counters_;
  RationedLog& audit_;
  Drawer drawer_;
  WorkQuota quota_;
  std::atomic<uint32_t> max_connections_ = 0;
  std::atomic<bool> keys_failing_ = false;
  std::atomic<bool> retired_ = false;

  std::atomic<uint32_t> connections_ = 0;
  std::atomic<uint64_t> calls_ = 0;
  std::atomic<uint64_t> work_ = 0;
  std::atomic<uint64_t> overloads_ = 0;
  std::atomic<uint64_t> past_work_quota_ = 0;
  std::atomic<uint64_t> past_connection_quota_ = 0;
  mutable absl::Mutex mutex_;
  // Unix seconds, by key id.
  absl::flat_hash_map<std::string, int64_t> last_used_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
