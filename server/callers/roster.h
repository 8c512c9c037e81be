#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/requests/drawer.h"
#include "server/callers/caller.h"
#include "server/callers/caller_table.h"
#include "server/log.h"
#include "server/metrics/call_counters.h"

namespace randen {

// What is known for certain of a client.
struct Peer {
  // Its identities, for the audit log. They are text that a client may have chosen.
  std::string Describe() const;

  // The Unix socket that it came in by. Empty for TCP.
  std::string socket;
  // The names in its certificate, if it showed one that was verified.
  std::vector<std::string> uris;
  std::vector<std::string> dns_names;
  // Whether that certificate may sign others.
  bool can_sign = false;
};

// The callers of the table that was applied last. Thread-safe.
class Roster {
 public:
  // Each caller's drawer gets `options`, with its own name and policy.
  Roster(Drawer::Options options, bool has_file, Metrics& metrics, CallCounters& counters);

  // A caller stays the same object if it can take its new grant, and is retired otherwise. These
  // two take one thread at a time.
  void Apply(std::shared_ptr<const CallerTable> table);
  // Removes the series of callers that were removed and have no connection left.
  void ForgetDeparted();

  // UNAUTHENTICATED unless the peer is exactly one caller.
  absl::StatusOr<std::shared_ptr<Caller>> Identify(const Peer& peer) const;

 private:
  struct State {
    std::shared_ptr<const CallerTable> table;
    std::map<std::string, std::shared_ptr<Caller>> callers;
  };

  std::shared_ptr<const State> state() const;
  std::shared_ptr<Caller> NewCaller(const CallerGrant& grant);

  const Drawer::Options options_;
  const bool has_file_;
  Metrics& metrics_;
  CallCounters& counters_;
  const GaugeSeries keys_failing_;
  // A retired caller and its successor share the series of their name.
  std::map<std::string, std::shared_ptr<CallerMetrics>> series_;
  // The ration lets a thousand callers start at once.
  RationedLog first_uses_{1000};
  uint64_t last_id_ = Share::kEverybody;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const State> state_ ABSL_GUARDED_BY(mutex_) = std::make_shared<State>();
};

}  // namespace randen
