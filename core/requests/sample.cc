#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/integers.h"
#include "core/sampling/orders.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"

namespace randen {
namespace {

uint64_t PopulationOf(const v1::SampleRequest& request) {
  if (request.has_population()) return request.population();
  return std::max(request.items_size(), request.weights_size());
}

std::span<const double> WeightsOf(const v1::SampleRequest& request) {
  return {request.weights().data(), static_cast<size_t>(request.weights_size())};
}

absl::Status CheckPopulation(const v1::SampleRequest& request) {
  const int items = request.items_size(), weights = request.weights_size();
  if (request.has_population() && items + weights > 0) {
    return absl::InvalidArgumentError("population allows neither items nor weights");
  }
  if (items > 0 && weights > 0 && items != weights) {
    return absl::InvalidArgumentError(
        absl::StrCat("weights has ", weights, " entries, but items has ", items));
  }
  return CheckAtMost("the number of items", items, kMaxItems);
}

// The sampler checks only the piece that it draws. This checks the whole request, so that a stream
// fails before its first piece rather than halfway.
absl::Status CheckEnoughToDraw(const v1::SampleRequest& request) {
  if (request.with_replacement()) return absl::OkStatus();
  if (request.weights().empty()) {
    return CheckSlice(request.offset(), request.count(), PopulationOf(request), "the population");
  }
  RANDEN_ASSIGN_OR_RETURN(const WeightSummary summary, CheckWeights(WeightsOf(request)));
  return CheckSlice(request.offset(), request.count(), summary.positive,
                    "the number of weights above zero");
}

uint64_t SamplingWork(const v1::SampleRequest& request, const Plan& plan) {
  if (!request.weights().empty()) return 4 * (request.weights_size() + plan.count);
  if (request.with_replacement()) return plan.count;
  return 16 * (std::min(plan.offset, kExactPositions) + plan.count);
}

uint64_t SamplingBytes(const v1::SampleRequest& request, const Plan& plan) {
  if (!request.weights().empty()) return 32 * static_cast<uint64_t>(request.weights_size());
  if (request.with_replacement()) return 0;
  // A hash table of the places that were swapped.
  return 48 * std::min(std::min(plan.offset, kExactPositions) + plan.count, kExactPositions);
}

template <class Index>
absl::Status Choose(Stream& stream, const v1::SampleRequest& request, uint64_t offset,
                    std::span<Index> out) {
  const std::span<const double> weights = WeightsOf(request);
  if (!weights.empty()) {
    return request.with_replacement() ? DrawWeighted(stream, weights, offset, out)
                                      : DrawWeightedSubset(stream, weights, offset, out);
  }
  return request.with_replacement() ? DrawIndices(stream, PopulationOf(request), offset, out)
                                    : DrawSubset(stream, PopulationOf(request), offset, out);
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const v1::SampleRequest& request, const Window& window) {
  const Values values = {
      .offset = request.offset(), .total = request.count(), .ordered = !request.with_replacement()};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckPopulation(request));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_count(), "count"));
  if (plan.skip == 0 && plan.count != 0 && plan.count < plan.total)
    RANDEN_RETURN_IF_ERROR(CheckEnoughToDraw(request));
  const bool has_items = !request.items().empty();
  plan.cost.reply_bytes = plan.count * IndexBytes(PopulationOf(request), request.packed()) +
                          ItemBytes(request.items(), plan.count, request.with_replacement());
  plan.cost.work += SamplingWork(request, plan);
  if (has_items) plan.cost.work += 16 * plan.count + plan.cost.reply_bytes / kBytesPerWork;
  plan.cost.scratch_bytes = SamplingBytes(request, plan) + (has_items ? 16 : 8) * plan.count;
  if (request.with_replacement() && request.items_size() + request.weights_size() <= 1024) {
    plan.best_piece = PieceEndingOnBlock(plan, 16 * kBlockValues, kBlockValues);
  }
  return plan;
}

absl::Status Execute(const v1::SampleRequest& request, const Plan& plan, DrawContext& context,
                     v1::SampleResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, "sample", response));
  const auto fill = [&]<class Index>(std::span<Index> out) {
    RANDEN_RETURN_IF_ERROR(Choose(*stream, request, plan.offset, out));
    if (!request.items().empty()) CopyItems<Index>(request.items(), out, *response.mutable_items());
    return absl::OkStatus();
  };
  RANDEN_RETURN_IF_ERROR(
      FillIndices(context, response, request.packed(), PopulationOf(request), plan.count, fill));
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
