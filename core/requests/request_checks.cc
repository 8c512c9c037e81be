#include "core/requests/request_checks.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/requests/error_detail.h"
#include "core/requests/session_proto.h"

namespace randen {
namespace {

constexpr uint64_t kSeekWork = 20'000;

// The work that a draw takes to derive its keys and, with an offset, to find its place.
uint64_t SetUpWork(const Session& session, uint64_t offset) {
  const uint64_t factor = session.generator == Generator::kTrivium ? 4 : 1;
  return 100 * session.path.size() + factor * (kSetUpWork + (offset == 0 ? 0 : kSeekWork));
}

}  // namespace

absl::Status UnknownFieldError(const google::protobuf::UnknownFieldSet& fields,
                               std::string_view where) {
  return absl::InvalidArgumentError(absl::StrCat(
      where, " has field number ", fields.field(0).number(), ", which is unknown to this release"));
}

absl::Status CheckPresent(bool present, std::string_view field) {
  if (present) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(field, " is required"));
}

absl::Status CheckAtMost(std::string_view what, uint64_t value, uint64_t limit,
                         std::string_view way_round, std::string_view limit_name) {
  if (value <= limit) return absl::OkStatus();
  const std::string message = absl::StrCat(what, " is ", value, "; the limit is ", limit,
                                           way_round.empty() ? "" : ": ", way_round);
  return limit_name.empty() ? absl::InvalidArgumentError(message)
                            : PassedLimitError(message, limit_name);
}

absl::Status CheckCost(const Cost& cost, uint64_t max_work) {
  // Tags, lengths and the mode.
  constexpr uint64_t kFraming = 64;
  RANDEN_RETURN_IF_ERROR(
      CheckAtMost("the reply's possible size in bytes", cost.reply_bytes + kFraming, kMaxReplyBytes,
                  "use StreamDraw, or ask for indices in place of large items", "max_reply_bytes"));
  return CheckAtMost("the request's work", cost.work, max_work,
                     "use StreamDraw, or split it into calls", "max_work");
}

absl::Status CheckNamedByPath(const Plan& plan) {
  RANDEN_RETURN_IF_ERROR(CheckPresent(plan.session != nullptr, "session"));
  return CheckAtMost("session.draw", plan.draw, 0, "this call is named by session.path alone");
}

absl::StatusOr<Plan> PlanValues(const v1::Session* session, const Values& values,
                                const Window& window) {
  if (session == nullptr) {
    RANDEN_RETURN_IF_ERROR(CheckAtMost("offset", values.offset, 0,
                                       "it needs a session, as fresh results never repeat"));
  }
  if (!window.most) {
    RANDEN_RETURN_IF_ERROR(
        CheckAtMost(values.field, values.total, values.limit, values.way_round, values.limit_name));
  }
  RANDEN_RETURN_IF_ERROR(CheckAtMost(values.field, values.total, UINT64_MAX - values.offset,
                                     "with the offset it must stay below 2^64"));
  Plan plan = {
      .total = values.total,
      .skip = window.skip,
      .count =
          std::min({values.total - window.skip, window.most.value_or(UINT64_MAX), values.limit}),
      .one_stream = session != nullptr || values.ordered,
  };
  if (plan.one_stream) plan.offset = values.offset + window.skip;
  if (session == nullptr) {
    plan.cost.work = SetUpWork(Session(), plan.offset);
    return plan;
  }
  plan.session = window.session;
  if (plan.session == nullptr) {
    RANDEN_ASSIGN_OR_RETURN(Session parsed, SessionFromProto(*session));
    plan.session = std::make_shared<const Session>(std::move(parsed));
  }
  plan.draw = session->draw() != 0 ? session->draw() : plan.session->draw;
  plan.cost.work = session->token().size() + SetUpWork(*plan.session, plan.offset);
  return plan;
}

}  // namespace randen
