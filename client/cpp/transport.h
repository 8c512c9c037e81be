// How a request reaches a Drawer: over gRPC or by a function call. All else in the client is the
// same for both.
#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "core/keys/key_ring.h"
#include "core/requests/rpcs.h"

namespace randen {

// Thread-safe.
class Transport {
 public:
  // A piece and its bytes are valid only during the call. A copy of a Cord only shares them.
  using PieceSink = absl::FunctionRef<absl::Status(AnyResult&)>;

  virtual ~Transport() = default;

  // Hands a result of any size to the sink, in pieces. An error from the sink ends the draw, and is
  // returned. ABORTED if a fresh order broke off, and can only start again.
  virtual absl::Status Read(const AnyRequest& request, PieceSink sink) const = 0;

  virtual absl::Status Call(const v1::BatchRequest&, v1::BatchResponse&) const = 0;
  virtual absl::Status Call(const v1::OpenSessionRequest&, v1::OpenSessionResponse&) const = 0;
  virtual absl::Status Call(const v1::GetInfoRequest&, v1::GetInfoResponse&) const = 0;
  virtual absl::Status CheckHealth() const = 0;

  // The same connection, for a thread that retries by itself: each call makes one attempt, of at
  // most `timeout`. Null if calls never wait for anything.
  virtual std::shared_ptr<const Transport> WithoutRetries(absl::Duration /*timeout*/) const {
    return nullptr;
  }
};

std::shared_ptr<const Transport> MakeInProcessTransport(KeyRing ring);

}  // namespace randen
