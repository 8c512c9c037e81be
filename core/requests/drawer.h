#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/synchronization/mutex.h"
#include "core/engine/fresh_streams.h"
#include "core/keys/key_ring.h"
#include "core/requests/limits.h"
#include "core/requests/plan.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

enum class SessionPolicy { kAll, kKeyed, kOff };

// Hears of each finished draw or piece of one, on the thread that made it.
class DrawObserver {
 public:
  virtual ~DrawObserver() = default;
  // `key_id` is empty, or names a key that the ring held.
  virtual void OnDraw(v1::Mode mode, std::string_view key_id, uint64_t bytes, uint64_t items) = 0;
};

// The API for one caller, without a transport: a request in, a checked reply out. The daemon and
// the in-process clients all answer through it, so they can't disagree. For a result of any size,
// see ResultStream. Thread-safe.
class Drawer {
 public:
  struct Options {
    // The source of fresh results, whose kernel serves sessions too. Drawers may share one.
    std::shared_ptr<const FreshStreams> fresh = std::make_shared<const FreshStreams>();
    SessionPolicy sessions = SessionPolicy::kAll;
    // May be null. It must outlive the drawer.
    DrawObserver* observer = nullptr;
    // GetInfo reports these two, and the transport enforces the limit.
    std::string caller = "default";
    uint32_t max_request_bytes = kMaxRequestBytes;
    // The most work in one piece of a ResultStream. A program with no other callers may lift it.
    uint64_t max_piece_work = kMaxWork;
  };

  using Cancelled = absl::FunctionRef<bool()>;
  static bool NeverCancelled() { return false; }

  // It starts with no keys.
  explicit Drawer(Options options);

  // A drawer for a program's own use, whose fresh results are mixed with the ring's current key.
  static std::unique_ptr<Drawer> ForThisProcess(KeyRing ring);

  const Options& options() const { return options_; }

  // Swaps the whole ring at once.
  void SetKeys(std::shared_ptr<const KeyRing> ring);
  std::shared_ptr<const KeyRing> keys() const;

  // Checks the request of any unary call against the limits, without drawing.
  template <class Request>
  static absl::StatusOr<Plan> Check(const Request& request);

  // Answers a request that Check has accepted. `response` must be empty, and holds nothing of use
  // after an error. A caller that only serializes it should give an empty `encoded`: a long
  // repeated field may then go there instead, in wire form, to be sent after the response's own
  // bytes.
  template <class Request, class Response>
  absl::Status Answer(const Request& request, const Plan& plan, Response& response,
                      Cancelled cancelled = NeverCancelled, absl::Cord* encoded = nullptr) const;

  template <class Request, class Response>
  absl::Status CheckAndAnswer(const Request& request, Response& response) const {
    const absl::StatusOr<Plan> plan = Check(request);
    return plan.ok() ? Answer(request, *plan, response) : plan.status();
  }

  // PERMISSION_DENIED if the policy forbids sessions of this kind.
  absl::Status CheckAllowed(bool has_key_id) const;

 private:
  const Options options_;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const KeyRing> ring_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace randen
