#pragma once

#include <cstdint>

#include "server/limits/budget.h"
#include "server/metrics/metrics.h"

namespace randen {

// The pool and its uses. docs/reference/daemon.md describes them. Thread-safe.
struct Memory {
  // Requests weigh less than replies, so that calls which have got in can finish. The last two
  // budgets weigh little, since without them a call is only slower.
  Memory(uint64_t size, Metrics& metrics)
      : pool(size),
        connections(pool, metrics, {"connection_memory", "connections", 0, 0}),
        requests(pool, metrics, {"request_memory", "open calls and their requests", 1, 1.0 / 256}),
        replies(pool, metrics, {"reply_memory", "unsent replies", 4, 1.0 / 16}),
        pieces(pool, metrics, {"stream_memory", "unsent pieces", 0.5, 1.0 / 1024}),
        sockets(pool, metrics, {"socket_memory", "unsent bytes", 0.5, 0}) {}

  Pool pool;
  // The cap on connections bounds this one, so its leases are forced.
  Budget connections;
  Budget requests;
  Budget replies;
  Budget pieces;
  Budget sockets;
};

}  // namespace randen
