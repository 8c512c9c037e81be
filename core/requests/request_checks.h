// Checks that several requests share. Each error is INVALID_ARGUMENT.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/requests/limits.h"
#include "core/requests/plan.h"
#include "core/status_macros.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

absl::Status UnknownFieldError(const google::protobuf::UnknownFieldSet& fields,
                               std::string_view where);

// Refuses unknown fields. An old daemon that ignored a new one would give a wrong result unnoticed.
template <class Message>
absl::Status CheckFieldsKnown(const Message& message, std::string_view where = "the request") {
  if (message.unknown_fields().empty()) [[likely]]
    return absl::OkStatus();
  return UnknownFieldError(message.unknown_fields(), where);
}

absl::Status CheckPresent(bool present, std::string_view field);

// `way_round` tells how to get more, if there is a way. If GetInfo reports the limit, `limit_name`
// is its name there, and the error has an ErrorDetail.
absl::Status CheckAtMost(std::string_view what, uint64_t value, uint64_t limit,
                         std::string_view way_round = "", std::string_view limit_name = "");

absl::Status CheckCost(const Cost& cost, uint64_t max_work = kMaxWork);

// Permute, Assign and numbers for units need a session at draw 0. Their path alone names the
// result, so that a cursor can't give each slice of it a different draw.
absl::Status CheckNamedByPath(const Plan& plan);

// The least work of any call: that of deriving its keys.
inline constexpr uint64_t kSetUpWork = 1000;

// The values that a request asks for.
struct Values {
  uint64_t offset = 0;
  uint64_t total = 0;
  // The field that gives `total`.
  std::string_view field = "count";
  // Whether they depend on each other, so that even fresh ones must come from one stream.
  bool ordered = false;
  // The most in one reply, and how to get more.
  uint64_t limit = kMaxItems;
  std::string_view way_round = "use StreamDraw for more";
  std::string_view limit_name = "max_items";
};

inline Values ValuesOfUnits(uint64_t units) {
  return {.total = units, .field = "the number of units", .way_round = "split them into calls"};
}

// `session` is null for fresh values.
absl::StatusOr<Plan> PlanValues(const v1::Session* session, const Values& values,
                                const Window& window);

// What every drawing request checks first. The plan's cost is that of an empty result.
template <class Request>
absl::StatusOr<Plan> PlanValues(const Request& request, const Values& values,
                                const Window& window) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  return PlanValues(request.has_session() ? &request.session() : nullptr, values, window);
}

// For Plan::best_piece: about `values`, ending where a block of the sampler's does.
inline uint64_t PieceEndingOnBlock(const Plan& plan, uint64_t values, uint64_t block) {
  return values - plan.offset % block;
}

}  // namespace randen
