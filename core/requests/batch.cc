#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/keys/stack_wipes.h"
#include "core/requests/calls.h"
#include "core/requests/error_detail.h"
#include "core/requests/repeats.h"
#include "core/requests/session_proto.h"

namespace randen {
namespace {

// Any draw may fail, so each is budgeted at no less than the longest error.
constexpr uint64_t kErrorBytes = 320;
constexpr uint64_t kResultFraming = 32;

// Plans the draws of a batch in turn. A cursor's draws differ in their numbers alone, so a run of
// them shares one parsed session.
class DrawPlanner {
 public:
  absl::StatusOr<Plan> PlanNext(const AnyRequest& any) {
    RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(any, "the draw"));
    return VisitRequest(any, [this](const auto& request) {
      const bool shares = last_ != nullptr && CanShare(*last_, request.session());
      absl::StatusOr<Plan> plan = PlanWithinLimits(request, shares ? last_parsed_ : nullptr);
      if (!shares && plan.ok() && plan->session != nullptr) {
        last_ = &request.session();
        last_parsed_ = plan->session;
      }
      return plan;
    });
  }

 private:
  const v1::Session* last_ = nullptr;
  std::shared_ptr<const Session> last_parsed_;
};

// The memory that a draw's plan holds until the batch is answered, at most.
uint64_t BytesHeldBy(const absl::StatusOr<Plan>& plan) {
  if (!plan.ok() || plan->session == nullptr) return sizeof plan;
  uint64_t bytes = sizeof plan + sizeof(Session) + plan->session->seed.size();
  for (const std::string& part : plan->session->path) bytes += sizeof(std::string) + part.size();
  return bytes;
}

absl::Status AnswerOne(const AnyRequest& any, const absl::StatusOr<Plan>& plan,
                       DrawContext& context, AnyResult& result) {
  if (!plan.ok()) return plan.status();
  return VisitRequest(any, [&](const auto& request) {
    return Execute(request, *plan, context, ResponseIn(result, request));
  });
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const v1::BatchRequest& request, const Window&) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  RANDEN_RETURN_IF_ERROR(CheckAtMost("the number of draws", request.draws_size(), kMaxBatchDraws,
                                     "send several batches", "max_batch_draws"));
  Cost total;
  DrawPlanner planner;
  RepeatFinder repeats;
  auto plans = std::make_shared<std::vector<absl::StatusOr<Plan>>>();
  plans->reserve(request.draws_size());
  for (int i = 0; i < request.draws_size(); ++i) {
    // A draw that is wrong by itself gets its error in the reply, for the least work of any draw.
    const absl::StatusOr<Plan>& plan = plans->emplace_back(planner.PlanNext(request.draws(i)));
    const Cost cost = plan.ok() ? plan->cost : Cost{.work = kSetUpWork};
    total.reply_bytes += std::max(cost.reply_bytes + kResultFraming, kErrorBytes);
    total.work += cost.work;
    total.scratch_bytes += cost.scratch_bytes + kErrorBytes + BytesHeldBy(plan);
    if (plan.ok()) RANDEN_RETURN_IF_ERROR(repeats.Add(request.draws(i), i, *plan));
  }
  total.work = std::max(total.work, kSetUpWork);
  return Plan{.cost = total, .draws = std::move(plans)};
}

absl::Status Execute(const v1::BatchRequest& request, const Plan& plan, DrawContext& context,
                     v1::BatchResponse& response) {
  response.mutable_results()->Reserve(request.draws_size());
  const MergedStackWipes one_wipe_for_all_draws;
  for (int i = 0; i < request.draws_size(); ++i) {
    RANDEN_RETURN_IF_ERROR(context.CheckNotCancelled());
    AnyResult& result = *response.add_results();
    const absl::Status status = AnswerOne(request.draws(i), (*plan.draws)[i], context, result);
    if (status.ok()) continue;
    result.mutable_error()->set_code(status.raw_code());
    result.mutable_error()->set_message(status.message());
    if (const auto detail = DetailOf(status)) *result.mutable_error()->mutable_detail() = *detail;
  }
  return absl::OkStatus();
}

}  // namespace randen
