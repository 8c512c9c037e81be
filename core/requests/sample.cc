#include <algorithm>
#include <span>

#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/sampling/blocks.h"

namespace randen {
namespace {

uint64_t PopulationOf(const v1::SampleRequest& request) {
  if (request.has_population()) return request.population();
  return std::max(request.items_size(), request.weights_size());
}

SampleDraw DrawOf(const v1::SampleRequest& request) {
  return {PopulationOf(request), request.weights(), request.with_replacement()};
}

absl::Status CheckPopulation(const v1::SampleRequest& request) {
  const int items = request.items_size(), weights = request.weights_size();
  if (request.has_population() && items + weights > 0) {
    return absl::InvalidArgumentError("population allows neither items nor weights");
  }
  if (items > 0 && weights > 0)
    RANDEN_RETURN_IF_ERROR(CheckWeightForEach(request.weights(), items));
  return CheckAtMost("the number of items", items, kMaxItems);
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const v1::SampleRequest& request, const Window& window) {
  const Values values = {
      .offset = request.offset(), .total = request.count(), .ordered = !request.with_replacement()};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckPopulation(request));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_count(), "count"));
  const SampleDraw draw = DrawOf(request);
  // A stream must fail before its first piece rather than halfway.
  if (plan.skip == 0 && plan.count != 0 && plan.count < plan.total)
    RANDEN_RETURN_IF_ERROR(draw.CheckEnough(request.offset(), request.count()));
  const bool has_items = !request.items().empty();
  plan.cost.reply_bytes = plan.count * IndexBytes(PopulationOf(request), request.packed()) +
                          ItemBytes(request.items(), plan.count, request.with_replacement());
  plan.cost.work += draw.Work(plan.offset, plan.count);
  if (has_items) plan.cost.work += 16 * plan.count + plan.cost.reply_bytes / kBytesPerWork;
  plan.cost.scratch_bytes =
      draw.ScratchBytes(plan.offset, plan.count) + (has_items ? 16 : 8) * plan.count;
  if (request.with_replacement() && request.items_size() + request.weights_size() <= 1024) {
    plan.best_piece = PieceEndingOnBlock(plan, 16 * kBlockValues, kBlockValues);
  } else {
    plan.one_array = request.packed() && !has_items;
  }
  return plan;
}

absl::Status Execute(const v1::SampleRequest& request, const Plan& plan, DrawContext& context,
                     v1::SampleResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, SampleDraw::purpose(), response));
  const auto fill = [&]<class Index>(std::span<Index> out) {
    RANDEN_RETURN_IF_ERROR(DrawOf(request).Fill(*stream, plan.offset, out));
    if (!request.items().empty()) CopyItems<Index>(request.items(), out, *response.mutable_items());
    return absl::OkStatus();
  };
  RANDEN_RETURN_IF_ERROR(
      FillIndices(context, response, request.packed(), PopulationOf(request), plan.count, fill));
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
