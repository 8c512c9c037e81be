// Shuffle and Permute: slices of an order of everything.
#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "core/keys/secret.h"
#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/sampling/checks.h"
#include "core/sampling/orders.h"

namespace randen {
namespace {

uint64_t SizeOf(const v1::ShuffleRequest& request) {
  return request.has_size() ? request.size() : request.items_size();
}

template <class Request>
absl::StatusOr<Plan> PlanOrder(const Request& request, const Window& window, uint64_t size,
                               uint64_t exact_up_to) {
  const Values values = {
      .offset = request.offset(),
      .total = request.has_count() ? request.count() : size - std::min(size, request.offset()),
      .field = request.has_count()     ? "count"
               : request.offset() == 0 ? "size"
                                       : "size less offset",
      .ordered = true};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckSlice(values.offset, values.total, size, "the size"));
  const bool exact = size <= exact_up_to;
  plan.cost.reply_bytes = plan.count * IndexBytes(size, request.packed());
  plan.cost.work += exact ? std::min(size, 8 * (plan.offset + plan.count)) : 4 * plan.count;
  plan.cost.scratch_bytes = 8 * plan.count + (exact && plan.count < size ? 4 * size : 0);
  if (!exact) plan.best_piece = 1 << 18;
  return plan;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const v1::ShuffleRequest& request, const Window& window) {
  if (request.items().empty()) return PlanOrder(request, window, request.size(), kExactPositions);
  if (request.has_size() || request.packed()) {
    return absl::InvalidArgumentError("items allows neither size nor packed");
  }
  RANDEN_RETURN_IF_ERROR(CheckAtMost("the number of items", request.items_size(), kMaxItems));
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanOrder(request, window, SizeOf(request), kExactPositions));
  plan.cost.reply_bytes = ItemBytes(request.items(), plan.count, false);
  plan.cost.work += 16 * plan.count + plan.cost.reply_bytes / kBytesPerWork;
  return plan;
}

absl::Status Execute(const v1::ShuffleRequest& request, const Plan& plan, DrawContext& context,
                     v1::ShuffleResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, "shuffle", response));
  const uint64_t size = SizeOf(request);
  const auto fill = [&](auto out) { return DrawShuffle(*stream, size, plan.offset, out); };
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
                          PlanOrder(request, window, request.size(), kExactPermutationSize));
  RANDEN_RETURN_IF_ERROR(CheckNamedByPath(plan));
  return plan;
}

absl::Status Execute(const v1::PermuteRequest& request, const Plan& plan, DrawContext& context,
                     v1::PermuteResponse& response) {
  const uint64_t size = request.size();
  // With one stream for all sizes, permutations of nearby sizes would be nearly the same.
  RANDEN_ASSIGN_OR_RETURN(const auto stream,
                          context.Open(plan, absl::StrCat("permute ", size), response));
  RANDEN_RETURN_IF_ERROR(
      FillIndices(context, response, request.packed(), size, plan.count,
                  [&](auto out) { return DrawPermutation(*stream, size, plan.offset, out); }));
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
