#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/sampling/experiment.h"

namespace randen {
namespace {

using Request = v1::AssignRequest;

absl::Status CheckArm(const Request::Arm& arm, int position) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(arm, "an arm"));
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(arm.range(), "a range"));
  if (arm.has_weight() && arm.has_range()) {
    return absl::InvalidArgumentError(
        absl::StrCat("arms[", position, "] has both a weight and a range"));
  }
  if (arm.has_weight() || arm.range().has_to()) return absl::OkStatus();
  return CheckPresent(false, absl::StrCat("arms[", position, "]",
                                          arm.has_range() ? ".range.to" : ".weight or .range"));
}

bool ByRanges(const Request& request) {
  return !request.arms().empty() && request.arms(0).has_range();
}

// With ranges, the number of arms is itself an index.
uint64_t IndicesBelow(const Request& request) { return request.arms_size() + ByRanges(request); }

template <class Index>
absl::Status AssignAll(const Experiment& experiment, const Units& units, const DrawContext& context,
                       std::span<Index> out) {
  constexpr size_t kAtOnce = 256;
  for (size_t first = 0; first < out.size(); first += kAtOnce) {
    RANDEN_RETURN_IF_ERROR(context.CheckNotCancelled());
    const size_t size = std::min(kAtOnce, out.size() - first);
    experiment.Assign(units.Slice(first, size), out.subspan(first, size));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Request& request, const Window& window) {
  RANDEN_ASSIGN_OR_RETURN(Plan plan,
                          PlanValues(request, ValuesOfUnits(request.units_size()), window));
  RANDEN_RETURN_IF_ERROR(CheckNamedByPath(plan));
  RANDEN_RETURN_IF_ERROR(CheckAtMost("the number of arms", request.arms_size(), kMaxArms));
  for (int i = 0; i < request.arms_size(); ++i)
    RANDEN_RETURN_IF_ERROR(CheckArm(request.arms(i), i));
  if (plan.skip == 0) RANDEN_RETURN_IF_ERROR(CheckNoneEmpty(request.units()));
  const bool by_ranges = ByRanges(request);
  plan.cost.work += 100 * request.arms_size();
  for (uint64_t i = plan.skip; i < plan.skip + plan.count; ++i) {
    plan.cost.work += AssignDraw::UnitWork(request.arms_size(), by_ranges, request.units(i).size());
  }
  plan.cost.reply_bytes = plan.count * IndexBytes(IndicesBelow(request), request.packed());
  plan.cost.scratch_bytes = sizeof(uint64_t) * plan.count;
  plan.best_piece = (1 << 18) / std::max(by_ranges ? 2 : request.arms_size(), 2) + 1024;
  return plan;
}

absl::Status Execute(const Request& request, const Plan& plan, DrawContext& context,
                     v1::AssignResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, AssignDraw::purpose(), response));
  std::vector<Experiment::Arm> arms;
  arms.reserve(request.arms_size());
  for (const Request::Arm& arm : request.arms()) {
    arms.push_back({arm.name(), arm.weight()});
    if (arm.has_range()) arms.back().range = {arm.range().from(), arm.range().to()};
  }
  RANDEN_ASSIGN_OR_RETURN(const Experiment experiment, Experiment::Create(*stream, arms));
  const Units units = UnitsOf(request.units()).Slice(plan.skip, plan.count);
  RANDEN_RETURN_IF_ERROR(
      FillIndices(context, response, request.packed(), IndicesBelow(request), plan.count,
                  [&](auto out) { return AssignAll(experiment, units, context, out); }));
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
