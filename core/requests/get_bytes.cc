#include <utility>

#include "core/engine/randen_stream.h"
#include "core/requests/calls.h"

namespace randen {

absl::StatusOr<Plan> MakePlan(const v1::GetBytesRequest& request, const Window& window) {
  const Values values = {.offset = request.offset(),
                         .total = request.size(),
                         .field = "size",
                         .limit = kMaxBytes,
                         .way_round = "use StreamBytes for more",
                         .limit_name = "max_bytes"};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_size(), "size"));
  if (request.key_grade() && request.has_session()) {
    return absl::InvalidArgumentError("key_grade is for fresh bytes: it allows no session");
  }
  plan.cost.reply_bytes = plan.count;
  plan.cost.work += BytesDraw{request.key_grade()}.Work(plan.count);
  plan.best_piece = 4 * RandenStream::kSegmentBytes;
  return plan;
}

absl::Status Execute(const v1::GetBytesRequest& request, const Plan& plan, DrawContext& context,
                     v1::GetBytesResponse& response) {
  RANDEN_ASSIGN_OR_RETURN(ReplyBuffer buffer, context.Buffer(plan.count));
  if (request.has_session() || request.key_grade()) {
    const BytesDraw draw = {request.key_grade()};
    RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, draw.purpose(), response));
    BytesDraw::Fill(*stream, plan.offset, buffer.as<uint8_t>());
  } else {
    RANDEN_RETURN_IF_ERROR(context.FillFresh(buffer.as<uint8_t>()));
    response.set_mode(v1::MODE_FRESH);
  }
  response.set_data(std::move(buffer).ToCord());
  context.Count(plan.count, 0);
  return absl::OkStatus();
}

}  // namespace randen
