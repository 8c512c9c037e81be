// OpenSession and GetInfo: what a caller asks before it draws.
#include "absl/strings/escaping.h"
#include "core/requests/calls.h"
#include "core/requests/session_proto.h"
#include "core/session/token.h"
#include "core/version.h"

namespace randen {

absl::StatusOr<Plan> MakePlan(const v1::OpenSessionRequest& request, const Window&) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  return Plan{.cost = {.work = kSetUpWork}};
}

absl::Status Execute(const v1::OpenSessionRequest& request, const Plan&, DrawContext& context,
                     v1::OpenSessionResponse& response) {
  const Drawer& drawer = context.drawer();
  Session session;
  if (!request.seed_only()) session.key_id = drawer.keys()->current_id();
  RANDEN_RETURN_IF_ERROR(drawer.CheckAllowed(!session.key_id.empty()));
  RANDEN_ASSIGN_OR_RETURN(const auto stream, drawer.options().fresh->OpenKeyGrade());
  Key seed;
  stream->Fill(seed.bytes);
  session.seed = absl::BytesToHexString(seed.view());
  *response.mutable_session() = SessionToProto(session);
  RANDEN_ASSIGN_OR_RETURN(*response.mutable_token(), FormatToken(session));
  return absl::OkStatus();
}

absl::StatusOr<Plan> MakePlan(const v1::GetInfoRequest& request, const Window&) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  return Plan{.cost = {.work = kSetUpWork}};
}

absl::Status Execute(const v1::GetInfoRequest&, const Plan&, DrawContext& context,
                     v1::GetInfoResponse& response) {
  const Drawer::Options& options = context.drawer().options();
  response.set_version(kVersion);
  response.set_kernel(options.fresh->kernel().name);
  response.set_caller(options.caller);
  const std::shared_ptr<const KeyRing> ring = context.drawer().keys();
  response.set_current_key_id(ring->current_id());
  for (const KeyRing::Entry& entry : ring->entries()) response.add_key_ids(entry.id);
  v1::GetInfoResponse::Limits& limits = *response.mutable_limits();
  limits.set_max_bytes(kMaxBytes);
  limits.set_max_items(kMaxItems);
  limits.set_max_request_bytes(options.max_request_bytes);
  limits.set_max_reply_bytes(kMaxReplyBytes);
  limits.set_max_batch_draws(kMaxBatchDraws);
  limits.set_max_work(kMaxWork);
  return absl::OkStatus();
}

}  // namespace randen
