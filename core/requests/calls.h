// Each unary call has two halves, in a file named for it. MakePlan checks the request's shape and
// bounds its cost. Execute, which may rely on those checks, answers.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/requests/draw_context.h"
#include "core/requests/limits.h"
#include "core/requests/plan.h"
#include "core/requests/request_checks.h"
#include "core/requests/rpcs.h"
#include "core/status_macros.h"

namespace randen {

#define RANDEN_DECLARE_HALVES(Name, field)                                \
  absl::StatusOr<Plan> MakePlan(const v1::Name##Request&, const Window&); \
  absl::Status Execute(const v1::Name##Request&, const Plan&, DrawContext&, v1::Name##Response&);
RANDEN_UNARY_RPCS(RANDEN_DECLARE_HALVES)
#undef RANDEN_DECLARE_HALVES

// Plans the whole result as one reply. For `session`, see Window.
template <class Request>
absl::StatusOr<Plan> PlanWithinLimits(const Request& request,
                                      const std::shared_ptr<const Session>& session = nullptr) {
  absl::StatusOr<Plan> plan = MakePlan(request, {.session = session});
  if (plan.ok()) RANDEN_RETURN_IF_ERROR(CheckCost(plan->cost));
  return plan;
}

}  // namespace randen
