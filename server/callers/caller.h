#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/requests/drawer.h"
#include "server/callers/caller_metrics.h"
#include "server/callers/caller_table.h"
#include "server/callers/work_quota.h"
#include "server/limits/share.h"
#include "server/log.h"
#include "server/metrics/call_counters.h"

namespace randen {

// A caller while the daemon runs: its drawer, which holds its keys alone, and its quotas.
// Thread-safe.
class Caller final : private DrawObserver {
 public:
  struct SlotReturner {
    void operator()(Caller* caller) const;
  };
  // Counts as one of the caller's connections. It must not outlive the caller.
  using Slot = std::unique_ptr<Caller, SlotReturner>;

  // `id` is for its Share. Its drawer gets `options`, with the grant's name and sessions policy.
  // `audit` hears of each key's first use.
  Caller(uint64_t id, const CallerGrant& grant, Drawer::Options options,
         std::shared_ptr<CallerMetrics> metrics, CallCounters& counters, RationedLog& audit);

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
  Slot TakeSlot();
  absl::Status RefuseConnection();

  // How long a stream must wait before its next piece. It waits until half a second's work is saved
  // up, so that the caller's other calls are not refused for as long as it runs.
  Clock::duration StreamPause(Clock::time_point now) const {
    return quota_.Debt(now - WorkQuota::kMostSaved / 2);
  }
  // A refusal while the caller owes work.
  absl::Status CheckQuota(Clock::time_point now);
  void Spend(uint64_t work, Clock::time_point now);

  CallerMetrics& metrics() const { return *metrics_; }

 private:
  void OnDraw(v1::Mode mode, std::string_view key_id, uint64_t bytes, uint64_t items) override;

  const uint64_t id_;
  const std::string key_directory_;
  const std::shared_ptr<CallerMetrics> metrics_;
  CallCounters& counters_;
  RationedLog& audit_;
  Drawer drawer_;
  WorkQuota quota_;
  std::atomic<uint32_t> max_connections_ = 0;
  std::atomic<uint32_t> connections_ = 0;
  std::atomic<bool> retired_ = false;
};

}  // namespace randen
