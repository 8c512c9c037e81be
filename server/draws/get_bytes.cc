#include <utility>

#include "core/sampling/checks.h"
#include "server/draws/calls.h"
#include "server/draws/reply_buffer.h"

namespace randen {

absl::StatusOr<Cost> Plan(const v1::GetBytesRequest& request) {
  RANDEN_ASSIGN_OR_RETURN(Cost cost, PlanCommon(request));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_size(), "size"));
  RANDEN_RETURN_IF_ERROR(
      CheckAtMost("size", request.size(), kMaxBytes, "use StreamBytes for more (max_bytes)"));
  RANDEN_RETURN_IF_ERROR(CheckSlice(request.offset(), request.size()));
  if (request.key_grade() && request.has_session()) {
    return absl::InvalidArgumentError("key_grade is for fresh bytes: it allows no session");
  }
  cost.reply_bytes = request.size();
  cost.work += request.size() / (request.key_grade() ? 4 : 16);
  return cost;
}

absl::Status Run(const v1::GetBytesRequest& request, DrawContext& context,
                 v1::GetBytesResponse& response) {
  using enum DrawContext::Fresh;
  RANDEN_ASSIGN_OR_RETURN(
      const auto stream,
      context.Open(request, "bytes", response, request.key_grade() ? kKeyGrade : kRanden));
  ReplyBuffer buffer(request.size());
  stream->Seek(0, request.offset());
  stream->Fill(buffer.as<uint8_t>());
  response.set_data(std::move(buffer).ToCord());
  context.Count(request.size(), 0);
  return absl::OkStatus();
}

}  // namespace randen
