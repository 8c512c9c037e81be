#include "core/requests/repeats.h"

#include <string_view>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "core/requests/session_proto.h"

namespace randen {
namespace {

size_t HashOfSubstream(const Session& session) {
  const std::string_view root = session.exported ? session.exported->view() : session.seed;
  return absl::HashOf(root, session.key_id, session.path);
}

}  // namespace

bool RepeatFinder::Use::operator==(const Use& other) const {
  return draw == other.draw && SameSubstream(*session, *other.session);
}

absl::Status RepeatFinder::Add(const AnyRequest& any, int position) {
  absl::StatusOr<Session> session =
      VisitRequest(any, [](const auto& request) { return SessionFromProto(request.session()); });
  // A fresh draw repeats nothing, and a bad session fails its own draw alone.
  if (!session.ok()) return absl::OkStatus();
  const uint64_t draw = session->draw;
  return Add(any, position,
             {.session = std::make_shared<const Session>(*std::move(session)), .draw = draw});
}

absl::Status RepeatFinder::Add(const AnyRequest& any, int position, const Plan& plan) {
  // Slices of one permutation, and of one column of units, are meant to share their session.
  const bool by_path = any.has_permute() || any.has_assign() || CountUnits(any.get_numbers()) > 0;
  if (plan.session == nullptr || by_path) return absl::OkStatus();
  if (plan.session != last_.session) last_ = {plan.session, HashOfSubstream(*plan.session)};
  last_.draw = plan.draw;
  const auto [first, is_new] = first_use_.try_emplace(last_, position);
  if (is_new) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("draws[", position, "] has the same session and draw as draws[", first->second,
                   "]; give each its own session.draw or path"));
}

}  // namespace randen
