#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/rng.h"
#include "client/cpp/transport.h"

namespace randen {

struct RngsOptions {
  // No key is handed out later than this after it was asked for. So this is how long a rotation or
  // a revocation may take to show, and half of it is how long an outage may pass unnoticed.
  absl::Duration max_age = absl::Seconds(60);
  // How long Next waits for the daemon when no key is in hand.
  absl::Duration timeout = absl::Seconds(5);
};

// An endless source with a new Rng for each request. A thread of its own fetches their keys ahead.
// Copies share that thread and those keys, and the last one wipes them. That one first waits for a
// fetch in flight, which takes up to ten seconds if the daemon hangs. Thread-safe.
class Rngs {
 public:
  Rngs(std::shared_ptr<const Transport> transport, const RngsOptions& options);

  // Waits only if no key is in hand. If the daemon then gives none, the error has its cause.
  // After a fork it fails in the child, as its client does, unless that is in-process.
  absl::StatusOr<Rng> Next() const;

 private:
  class Stock;

  std::shared_ptr<const Transport> transport_;
  // Null in-process, where there is nothing to wait for.
  std::shared_ptr<Stock> stock_;
  absl::Status options_status_;
};

}  // namespace randen
