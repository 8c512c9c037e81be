#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "server/limits/memory.h"
#include "server/log.h"
#include "server/metrics/metrics.h"
#include "server/net/connection.h"
#include "server/net/slots.h"

namespace randen {

// The open connections of some listeners, and the cap on them. It counts and logs what happens to
// them, and must outlive the loops' threads. Thread-safe.
class Connections {
 public:
  struct Options {
    // New connections go to each in turn.
    std::vector<Loop*> loops;
    Memory& memory;
    uint64_t max_connections;
    // What to tell an operator whose clients are refused.
    const char* remedy;
    // How many descriptors to leave for the rest of the daemon.
    uint64_t other_descriptors;
    int stall_seconds;
  };

  Connections(Options options, Metrics& metrics);

  // Takes a new client. At the cap, another connection is evicted for it, or else it is closed.
  // `port` must outlive the connection. One thread at a time.
  void Add(Descriptor client, const Port& port);
  // Whether to accept nobody until the connections that are being evicted have gone.
  bool must_wait() const;
  // For when there are no descriptors left. Returns whether one will soon be free.
  bool FreeDescriptor();
  void OnRefusedForDescriptors();

  // Null if it has closed.
  std::shared_ptr<Connection> Find(uint64_t id) const;
  void ForEach(absl::FunctionRef<void(Connection&)> visit) const;
  // Call it each second.
  void Tick();

  // The lower of max_connections and what the limit on descriptors allows.
  uint64_t cap() const;
  int stall_seconds() const { return options_.stall_seconds; }

 private:
  friend Connection;

  // Returns false if a new caller's connection can't have a slot, and so must leave.
  bool SetStage(Connection& connection, Stage stage);
  void NotePause(Clock::duration pause);
  void OnHandshakeFailed(const Connection& connection, const absl::Status& cause);
  void OnStalled(const Connection& connection, int seconds);
  void OnEvicted() { evicted_->Increment(); }
  void OnLeaving(const Connection& connection);
  void OnClosed(const Connection& connection);

  // These two return false if no connection can be evicted.
  bool MakeRoom();
  bool Evict(decltype(&Slots::ChooseAny) choose) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Clock::time_point Now() const { return options_.loops.front()->Now(); }

  const Options options_;
  // Anybody can cause these lines, so each kind has a ration of its own.
  RationedLog handshake_log_{10};
  RationedLog stall_log_{10};
  RationedLog refusal_log_{1};
  const CounterSeries refused_at_cap_, refused_for_descriptors_, refused_handshakes_;
  const CounterSeries evicted_, stalled_;
  // How many the connections may use.
  std::atomic<uint64_t> descriptors_;
  uint64_t last_id_ = 0;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<Connection>> open_ ABSL_GUARDED_BY(mutex_);
  Slots slots_ ABSL_GUARDED_BY(mutex_);
};

// The series of randen_connections_closed_total for that reason.
CounterSeries ClosedConnections(Metrics& metrics, const char* reason);

}  // namespace randen
