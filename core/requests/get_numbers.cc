#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "core/draws/per_unit.h"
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

Units UnitsIn(const Request& request) {
  return request.units().empty() ? Units(request.integer_units()) : UnitsOf(request.units());
}

absl::StatusOr<Plan> PlanUnits(const Request& request, const Window& window) {
  if (!request.units().empty() && !request.integer_units().empty()) {
    return absl::InvalidArgumentError("give units or integer_units, not both");
  }
  if (request.has_count() || request.offset() != 0) {
    return absl::InvalidArgumentError("units allow no count or offset: there is a value for each");
  }
  RANDEN_ASSIGN_OR_RETURN(Plan plan,
                          PlanValues(request, ValuesOfUnits(CountUnits(request)), window));
  RANDEN_RETURN_IF_ERROR(CheckNamedByPath(plan));
  if (plan.skip == 0) RANDEN_RETURN_IF_ERROR(CheckNoneEmpty(request.units()));
  for (uint64_t i = 0; i < plan.count && !request.units().empty(); ++i) {
    plan.cost.work += request.units(plan.skip + i).size() / 4;
  }
  return plan;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Request& request, const Window& window) {
  const Values values = {request.offset(), request.has_count() ? request.count() : 1};
  const bool per_unit = CountUnits(request) > 0;
  RANDEN_ASSIGN_OR_RETURN(
      Plan plan, per_unit ? PlanUnits(request, window) : PlanValues(request, values, window));
  // A stream starts with a plan for no values. That one checks the columns whole, so that a bad
  // entry fails the call before its first piece.
  const uint64_t to_check = plan.skip == 0 && plan.count == 0 ? plan.total : plan.count;
  RANDEN_ASSIGN_OR_RETURN(const Numbers numbers,
                          NumbersFromProto(request, plan.total, plan.skip, to_check));
  if (request.single()) RANDEN_RETURN_IF_ERROR(numbers.CheckSingle());

  const NumberCost cost = numbers.cost();
  const uint64_t size = plan.count * numbers.width();
  plan.cost.work += cost.set_up_work + size * cost.work;
  if (per_unit) plan.cost.work += plan.count * UnitStream::ExtraWork(numbers);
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
  const bool per_unit = CountUnits(request) > 0;
  const std::string unit_word = per_unit ? UnitStream::PurposeWord(distribution) : "";
  const Purpose purpose = per_unit ? Purpose{unit_word} : PurposeOf(numbers);
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, purpose, response));
  std::optional<UnitStream> of_units;
  if (per_unit) of_units.emplace(*stream, numbers, UnitsIn(request));
  const auto fill = !distribution.gives_reals() ? Fill<int64_t>
                    : request.single()          ? Fill<float>
                                                : Fill<double>;
  RANDEN_RETURN_IF_ERROR(
      fill(request, plan, numbers, per_unit ? *of_units : *stream, context, response));
  response.set_dimension(numbers.dimension());
  context.Count(0, plan.count * numbers.width());
  return absl::OkStatus();
}

}  // namespace randen
