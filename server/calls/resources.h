#pragma once

#include <atomic>
#include <cstdint>

#include "server/callers/roster.h"
#include "server/limits/memory.h"
#include "server/limits/memory_plan.h"
#include "server/limits/scratch.h"
#include "server/limits/worker_pool.h"
#include "server/log.h"
#include "server/metrics/call_counters.h"
#include "server/net/connections.h"

namespace randen {

// What all clients and their calls share, whatever the protocol. Thread-safe.
struct Resources {
  const MemoryPlan plan;
  // The most work to do on a loop, where it holds up other calls.
  const uint64_t inline_work;
  const int stall_seconds;
  Metrics& metrics;
  CallCounters& counters;
  const Roster& roster;

  Memory memory{plan.pool, metrics};
  Scratch scratch{plan.shared_scratch};
  RationedLog audit{60};
  const CounterSeries access_refusals =
      metrics.Counter("randen_access_refusals_total", "Calls of clients that are no caller.");
  const CounterSeries transport_refusals =
      metrics.Counter("randen_transport_refusals_total",
                      "Calls and connections ended for passing a limit of the transport.");
  const CounterSeries revoked = ClosedConnections(metrics, "revoked");
  // The calls that a shutdown waits for.
  std::atomic<int> finite_calls = 0;
  WorkerPool workers;
};

}  // namespace randen
