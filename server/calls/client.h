#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "server/callers/caller.h"
#include "server/calls/resources.h"
#include "server/net/connection.h"
#include "server/net/tls.h"

namespace randen {

// The client of one connection, as its calls see it: who it is, and whether it may call. That is
// decided once, and if the answer would change, the connection must end. It is used on the
// connection's loop, unless a comment says otherwise.
class Client {
 public:
  // It tells the connection its caller. The connection's protocol must own it.
  Client(Resources& resources, Connection& connection);

  // All of these are thread-safe.
  Resources& resources() const { return resources_; }
  Connection& connection() const { return connection_; }
  Share share() const { return connection_.share(); }
  // Null if the client is no caller, or one that has too many connections.
  Caller* caller() const { return admitted_ ? caller_.get() : nullptr; }
  // For each new call but a health check. It counts and logs a refusal.
  absl::Status Admit();
  // The status for a call that found no room in the budget.
  absl::Status Refuse(Budget& budget);

  // Waits for memory for as long as the client is not stuck, and then calls `grant` on the loop,
  // with null if it found none.
  void WaitFor(Budget& budget, uint64_t amount, Budget::Grant grant);
  // Whether no byte has moved and no call has been at work for two seconds. Memory then won't come
  // from the client's own calls.
  bool stuck() const { return still_seconds_ >= 2; }

  // Call it each second. It returns an error, which it counts and logs, if the connection must end.
  absl::Status Tick();
  // Whether a request is arriving, which a shutdown waits for as it does for a call.
  void SetUploading(bool uploading);
  void OnClosed();

  // Calls that have had to wait and are not over, and their jobs that workers have not returned.
  std::atomic<int> long_calls = 0;
  int jobs = 0;

 private:
  absl::Status CheckStillAdmitted() const;
  void EndWaits();

  Resources& resources_;
  Connection& connection_;
  std::optional<ClientCertificate> certificate_;
  Peer peer_;
  // Either there is a caller, or `denial_` says why not.
  std::shared_ptr<Caller> caller_;
  absl::Status denial_;
  Caller::Slot slot_;
  bool admitted_ = false;
  std::atomic<bool> has_refused_ = false;
  bool refusal_seen_ = false;
  bool uploading_ = false;
  bool closed_ = false;
  int waits_ = 0;
  uint64_t bytes_moved_ = 0;
  int still_seconds_ = 0;
};

}  // namespace randen
