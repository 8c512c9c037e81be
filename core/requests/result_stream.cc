#include "core/requests/result_stream.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/engine/randen_stream.h"
#include "core/keys/secret.h"
#include "core/requests/calls.h"

namespace randen {

absl::StatusOr<ResultStream> ResultStream::Open(const Drawer& drawer, const AnyRequest& request,
                                                uint64_t piece_values) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request, "the draw"));
  ResultStream stream(drawer, request, piece_values);
  // This plan serves most draws as it is. Only one for all values or for none checks all inputs.
  RANDEN_RETURN_IF_ERROR(stream.PlanFor(kMaxItems));
  if (stream.plan_.count < stream.total()) RANDEN_RETURN_IF_ERROR(stream.PlanFor(0));
  return stream;
}

absl::Status ResultStream::PlanFor(uint64_t values) {
  const Window window = {.skip = taken_, .most = values, .session = plan_.session};
  const auto plan = [&](const auto& request) { return MakePlan(request, window); };
  RANDEN_ASSIGN_OR_RETURN(plan_, VisitRequest(*request_, plan));
  return absl::OkStatus();
}

absl::StatusOr<Plan> ResultStream::PlanNext(uint64_t reply_bytes, uint64_t array_bytes) {
  if (plan_.skip != taken_) RANDEN_RETURN_IF_ERROR(PlanFor(plan_.count));
  const uint64_t most = piece_values_ != 0 ? piece_values_ : plan_.best_piece.value_or(kMaxItems);
  if (plan_.count != std::min(most, total() - taken_)) RANDEN_RETURN_IF_ERROR(PlanFor(most));
  if (!plan_.best_piece) reply_bytes = kMaxReplyBytes;
  while (true) {
    Cost cost = plan_.cost;
    if (plan_.one_array && cost.reply_bytes <= array_bytes) cost.reply_bytes = 0;
    const absl::Status limits = CheckCost(cost, drawer_->options().max_piece_work);
    if (plan_.count <= 1) RANDEN_RETURN_IF_ERROR(limits);
    if (plan_.count <= 1 || (limits.ok() && cost.reply_bytes <= reply_bytes)) return plan_;
    // A power of two wastes none of the blocks that values are drawn in.
    RANDEN_RETURN_IF_ERROR(PlanFor(std::bit_floor(plan_.count - 1)));
  }
}

absl::Status ResultStream::Next(AnyResult& piece, Drawer::Cancelled cancelled,
                                std::span<char> destination, absl::Cord* encoded) {
  started_ = true;
  taken_ = plan_.skip + plan_.count;
  const bool keep = plan_.one_stream && plan_.count < plan_.total;
  DrawContext context(*drawer_, cancelled, {keep ? &stream_ : nullptr, destination, encoded});
  const absl::Status status = VisitRequest(*request_, [&](const auto& request) {
    return Execute(request, plan_, context, ResponseIn(piece, request));
  });
  // A stream does this when it ends, which a kept one may do on another thread.
  if (keep) WipeStack();
  return status;
}

std::optional<ResultStream> ResultStream::SplitOff() {
  ResultStream part = *this;
  if (plan_.one_stream) {
    const auto* const generator = dynamic_cast<const RandenStream*>(stream_.get());
    if (generator == nullptr) return std::nullopt;
    part.stream_ = std::make_shared<RandenStream>(*generator);
  }
  started_ = true;
  taken_ = plan_.skip + plan_.count;
  return part;
}

absl::StatusOr<AnyRequest> DrawOf(const v1::StreamBytesRequest& request) {
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  RANDEN_RETURN_IF_ERROR(
      CheckPresent(request.has_size() || request.unbounded(), "size, or unbounded = true,"));
  RANDEN_RETURN_IF_ERROR(CheckAtMost("chunk_size", request.chunk_size(), kMaxBytes));
  AnyRequest any;
  v1::GetBytesRequest& bytes = *any.mutable_get_bytes();
  if (request.has_session()) *bytes.mutable_session() = request.session();
  bytes.set_offset(request.offset());
  bytes.set_size(request.unbounded() ? std::numeric_limits<uint64_t>::max() - request.offset()
                                     : request.size());
  return any;
}

}  // namespace randen
