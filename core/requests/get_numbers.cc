#include <algorithm>
#include <span>
#include <type_traits>

#include "core/keys/secret.h"
#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/requests/numbers_proto.h"
#include "core/sampling/blocks.h"

namespace randen {
namespace {

using Request = v1::GetNumbersRequest;

constexpr uint64_t kPieceNumbers = 8 * kBlockValues;

template <class Number>
absl::Status Fill(const Request& request, const Plan& plan, const Numbers& numbers, Stream& stream,
                  const DrawContext& context, v1::GetNumbersResponse& response) {
  const uint64_t size = plan.count * numbers.width();
  const auto draw = [&](std::span<Number> out) { return numbers.Draw(stream, plan.offset, out); };
  if (request.packed()) return FillPacked<Number>(context, *response.mutable_packed(), size, draw);
  if constexpr (std::is_same_v<Number, int64_t>) {
    return FillRepeated(*response.mutable_integers(), size, draw);
  } else if constexpr (std::is_same_v<Number, double>) {
    return FillRepeated(*response.mutable_reals(), size, draw);
  } else {
    WipedVector<float> singles(size);
    RANDEN_RETURN_IF_ERROR(draw(singles));
    response.mutable_reals()->Add(singles.begin(), singles.end());
    return absl::OkStatus();
  }
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Request& request, const Window& window) {
  const Values values = {request.offset(), request.has_count() ? request.count() : 1};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  // A stream starts with a plan for no values. That one checks the columns whole, so that a bad
  // entry fails the call before its first piece.
  const uint64_t to_check = plan.skip == 0 && plan.count == 0 ? plan.total : plan.count;
  RANDEN_ASSIGN_OR_RETURN(const Numbers numbers,
                          NumbersFromProto(request, plan.total, plan.skip, to_check));
  if (request.single()) RANDEN_RETURN_IF_ERROR(numbers.CheckSingle());

  const NumberCost cost = numbers.cost();
  const uint64_t size = plan.count * numbers.width();
  plan.cost.work += cost.set_up_work + size * cost.work;
  plan.cost.reply_bytes = size * (!request.packed() ? cost.bytes : request.single() ? 4 : 8);
  plan.cost.scratch_bytes = cost.scratch_bytes + size * (request.single() ? 12 : 8);
  if (numbers.dimension() == 0) {
    plan.best_piece = PieceEndingOnBlock(plan, kPieceNumbers, kBlockValues);
  } else if (cost.set_up_work < kPieceNumbers) {
    plan.best_piece = kPieceNumbers / numbers.dimension() + 1;
  }
  return plan;
}

absl::Status Execute(const Request& request, const Plan& plan, DrawContext& context,
                     v1::GetNumbersResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(const Numbers numbers,
                          NumbersFromProto(request, plan.total, plan.skip, plan.count));
  const Distribution& distribution = numbers.distribution();
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, PurposeOf(numbers), response));
  const auto fill = !distribution.gives_reals() ? Fill<int64_t>
                    : request.single()          ? Fill<float>
                                                : Fill<double>;
  RANDEN_RETURN_IF_ERROR(fill(request, plan, numbers, *stream, context, response));
  response.set_dimension(numbers.dimension());
  context.Count(0, plan.count * numbers.width());
  return absl::OkStatus();
}

}  // namespace randen
