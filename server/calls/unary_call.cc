#include "server/calls/unary_call.h"

#include "core/status_macros.h"

namespace randen {
namespace {

// What a Batch's plan keeps for each draw, beside the text of its session.
constexpr uint64_t kDrawPlanBytes = 512;

}  // namespace

std::optional<absl::Status> UnaryCall::AnswerIfSmall() {
  absl::Status status = Admit();
  if (status.ok()) {
    const absl::StatusOr<Need> need = AttemptHere();
    first_need_ = need.value_or(Need::kNothing);
    if (need.ok() && (*need != Need::kNothing || reply_memory_ != nullptr)) return std::nullopt;
    status = need.status();
  }
  Conclude(status);
  return status;
}

void UnaryCall::Begin() {
  MarkFinite();
  Follow(first_need_);
}

absl::StatusOr<Call::Need> UnaryCall::Attempt(Scratch::Use* scratch) {
  if (scratch == nullptr && !has_small_request()) return Need::kWorker;
  const absl::StatusOr<Need> need = PlanAndDraw(scratch);
  if (need.value_or(Need::kNothing) == Need::kNothing) {
    parsed_.reset();
  } else if (parsed_memory_ == nullptr) {
    // Long strings lie outside the arena, and the plan may hold copies of them.
    const uint64_t draws = parsed_->plan.draws ? parsed_->plan.draws->size() : 0;
    const uint64_t bytes = parsed_->arena.SpaceAllocated() + 2 * request_.size();
    if (!KeepParsed(bytes + draws * kDrawPlanBytes)) parsed_.reset();
  }
  return need;
}

absl::StatusOr<Call::Need> UnaryCall::PlanAndDraw(Scratch::Use* scratch) {
  // Other calls may have used the quota up while this one waited for a worker or for memory.
  if (has_waited()) RANDEN_RETURN_IF_ERROR(caller().CheckQuota(Now()));
  if (!parsed_) {
    parsed_.emplace();
    parsed_->request = method_.request_prototype->New(&parsed_->arena);
    RANDEN_RETURN_IF_ERROR(Parse(*parsed_->request, scratch));
    RANDEN_ASSIGN_OR_RETURN(parsed_->plan, method_.check(*parsed_->request));
    parsed_->cost = codec_.CostOf(parsed_->plan.cost, *method_.response_prototype);
  }
  if (scratch == nullptr && !FitsOnLoop(parsed_->cost)) return Need::kWorker;
  if (!TakeReplyMemory(parsed_->cost)) return Need::kReplyMemory;
  RANDEN_RETURN_IF_ERROR(Draw(scratch));
  return Need::kNothing;
}

absl::Status UnaryCall::Draw(Scratch::Use* scratch) {
  request_.Clear();
  if (scratch != nullptr) scratch->Grow(parsed_bytes_ + parsed_->cost.scratch_bytes);
  caller().Spend(parsed_->cost.work, has_waited() ? Now() : start_);
  Codec::Message& response = *method_.response_prototype->New(&parsed_->arena);
  absl::Cord encoded;
  RANDEN_RETURN_IF_ERROR(method_.answer(
      caller().drawer(), *parsed_->request, parsed_->plan, response, [this] { return cancelled(); },
      &codec_ == &Codec::Binary() ? &encoded : nullptr));
  reply_ = codec_.Serialize(response);
  reply_.Append(std::move(encoded));
  // Escapes can make JSON longer than its plan.
  if (reply_memory_ != nullptr && reply_.size() > ReplyMemoryOf(parsed_->cost)) {
    reply_memory_ = resources().memory.replies.Force(share(), reply_.size());
  }
  return absl::OkStatus();
}

void UnaryCall::Deliver(const absl::Status& status) {
  parsed_.reset();
  if (!status.ok()) reply_memory_.reset();
  End(status);
}

}  // namespace randen
