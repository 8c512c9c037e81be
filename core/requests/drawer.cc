#include "core/requests/drawer.h"

#include <limits>
#include <type_traits>
#include <utility>

#include "core/requests/calls.h"
#include "core/requests/draw_context.h"

namespace randen {

Drawer::Drawer(Options options)
    : options_(std::move(options)), ring_(std::make_shared<const KeyRing>()) {}

std::unique_ptr<Drawer> Drawer::ForThisProcess(KeyRing ring) {
  auto fresh = std::make_shared<FreshStreams>();
  fresh->Rekey(ring.current());
  auto drawer = std::make_unique<Drawer>(
      Options{.fresh = std::move(fresh), .max_piece_work = std::numeric_limits<uint64_t>::max()});
  drawer->SetKeys(std::make_shared<const KeyRing>(std::move(ring)));
  return drawer;
}

void Drawer::SetKeys(std::shared_ptr<const KeyRing> ring) {
  const absl::MutexLock lock(mutex_);
  ring_.swap(ring);
}

std::shared_ptr<const KeyRing> Drawer::keys() const {
  const absl::ReaderMutexLock lock(mutex_);
  return ring_;
}

template <class Request>
absl::StatusOr<Plan> Drawer::Check(const Request& request) {
  return PlanWithinLimits(request);
}

template <class Request, class Response>
absl::Status Drawer::Answer(const Request& request, const Plan& plan, Response& response,
                            Cancelled cancelled, absl::Cord* encoded) const {
  // The draws of a batch are nested in its response, so their fields can't follow it.
  if (std::is_same_v<Request, v1::BatchRequest>) encoded = nullptr;
  DrawContext context(*this, cancelled, {.encoded = encoded});
  return Execute(request, plan, context, response);
}

#define RANDEN_INSTANTIATE(Name, field)                                                            \
  template absl::StatusOr<Plan> Drawer::Check(const v1::Name##Request&);                           \
  template absl::Status Drawer::Answer(const v1::Name##Request&, const Plan&, v1::Name##Response&, \
                                       Cancelled, absl::Cord*) const;
RANDEN_UNARY_RPCS(RANDEN_INSTANTIATE)

// The policy `keyed` refuses exported sessions, since a caller can make one up from any 32 bytes.
absl::Status Drawer::CheckAllowed(bool has_key_id) const {
  if (options_.sessions == SessionPolicy::kOff) {
    return absl::PermissionDeniedError("this server allows you no sessions (--sessions=off)");
  }
  if (options_.sessions == SessionPolicy::kKeyed && !has_key_id) {
    return absl::PermissionDeniedError(
        "this server allows you only sessions with a key_id (--sessions=keyed)");
  }
  return absl::OkStatus();
}

}  // namespace randen
