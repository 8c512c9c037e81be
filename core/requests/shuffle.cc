// Shuffle and Permute: slices of an order of everything.
#include <algorithm>
#include <span>

#include "core/keys/secret.h"
#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/sampling/checks.h"

namespace randen {
namespace {

uint64_t SizeOf(const v1::ShuffleRequest& request) {
  return request.has_size() ? request.size() : request.items_size();
}

template <class Request>
absl::StatusOr<Plan> PlanOrder(const Request& request, const Window& window,
                               const OrderDraw& draw) {
  const uint64_t size = draw.size();
  const Values values = {
      .offset = request.offset(),
      .total = request.has_count() ? request.count() : size - std::min(size, request.offset()),
      .field = request.has_count()     ? "count"
               : request.offset() == 0 ? "size"
                                       : "size less offset",
      .ordered = true};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckSlice(values.offset, values.total, size, "the size"));
  const bool exact = draw.exact();
  plan.cost.reply_bytes = plan.count * IndexBytes(size, request.packed());
  plan.cost.work += draw.Work(plan.offset, plan.count);
  plan.cost.scratch_bytes = 8 * plan.count + (exact && plan.count < size ? 4 * size : 0);
  if (!exact) plan.best_piece = 1 << 18;
  return plan;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const v1::ShuffleRequest& request, const Window& window) {
  const OrderDraw draw = OrderDraw::Shuffle(SizeOf(request));
  if (request.items().empty()) return PlanOrder(request, window, draw);
  if (request.has_size() || request.packed()) {
    return absl::InvalidArgumentError("items allows neither size nor packed");
  }
  RANDEN_RETURN_IF_ERROR(CheckAtMost("the number of items", request.items_size(), kMaxItems));
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanOrder(request, window, draw));
  plan.cost.reply_bytes = ItemBytes(request.items(), plan.count, false);
  plan.cost.work += 16 * plan.count + plan.cost.reply_bytes / kBytesPerWork;
  return plan;
}

absl::Status Execute(const v1::ShuffleRequest& request, const Plan& plan, DrawContext& context,
                     v1::ShuffleResponse& response) {
  const uint64_t size = SizeOf(request);
  const OrderDraw draw = OrderDraw::Shuffle(size);
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, draw.purpose(), response));
  const auto fill = [&](auto out) { return draw.Fill(*stream, plan.offset, out); };
  if (request.items().empty()) {
    RANDEN_RETURN_IF_ERROR(
        FillIndices(context, response, request.packed(), size, plan.count, fill));
  } else {
    WipedVector<uint32_t> order(plan.count);
    RANDEN_RETURN_IF_ERROR(fill(std::span(order)));
    CopyItems<uint32_t>(request.items(), order, *response.mutable_items());
  }
  context.Count(0, plan.count);
  return absl::OkStatus();
}

absl::StatusOr<Plan> MakePlan(const v1::PermuteRequest& request, const Window& window) {
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_session(), "session"));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_size(), "size"));
  RANDEN_ASSIGN_OR_RETURN(Plan plan,
                          PlanOrder(request, window, OrderDraw::Permutation(request.size())));
  RANDEN_RETURN_IF_ERROR(CheckNamedByPath(plan));
  return plan;
}

absl::Status Execute(const v1::PermuteRequest& request, const Plan& plan, DrawContext& context,
                     v1::PermuteResponse& response) {
  const uint64_t size = request.size();
  const OrderDraw draw = OrderDraw::Permutation(size);
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, draw.purpose(), response));
  RANDEN_RETURN_IF_ERROR(
      FillIndices(context, response, request.packed(), size, plan.count,
                  [&](auto out) { return draw.Fill(*stream, plan.offset, out); }));
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
