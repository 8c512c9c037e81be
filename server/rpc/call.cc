#include "server/rpc/call.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "core/keys/secret.h"
#include "core/keys/stack_wipes.h"
#include "core/status_macros.h"
#include "server/admission/refusal.h"
#include "server/rpc/wire.h"

namespace randen {
namespace {

// Long enough for a burst to drain, if its clients are reading.
constexpr std::chrono::seconds kReplyMemoryWait(2);
// So that a stream that waits for its quota notices a cancellation.
constexpr Clock::duration kLongestPause = std::chrono::milliseconds(250);

}  // namespace

// Reply buffers come in powers of two.
uint64_t ReplyMemoryOf(const Cost& cost) {
  return cost.reply_bytes <= kSmallReplyBytes ? 0 : std::bit_ceil(cost.reply_bytes);
}

grpc::Status ToGrpc(const absl::Status& status, grpc::CallbackServerContext& context) {
  if (status.ok()) return grpc::Status::OK;
  status.ForEachPayload([&](std::string_view name, const absl::Cord& value) {
    context.AddTrailingMetadata(std::string(name), std::string(value));
  });
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

Arrival::Arrival(Resources& resources, int method, grpc::CallbackServerContext& context)
    : resources_(resources),
      context_(context),
      counted_(resources.counters.OnStart(method)),
      connection_(resources.connections.Find(context.peer())) {
  if (connection_ && connection_->caller()) caller().CountCall();
}

absl::Status Arrival::Admit() const {
  if (connection_ == nullptr) return absl::CancelledError("the client has gone");
  RANDEN_RETURN_IF_ERROR(connection_->Admit());
  RANDEN_RETURN_IF_ERROR(caller().CheckNotRetired());
  return caller().CheckQuota(time());
}

grpc::Status Arrival::Conclude(const absl::Status& status) const {
  resources_.counters.OnFinish(counted_, status.code());
  return ToGrpc(status, context_);
}

Call::Call(Arrival arrival, const grpc::ByteBuffer& request)
    : arrival_(std::move(arrival)), request_bytes_(request.Length()) {
  const_cast<grpc::ByteBuffer&>(request).Swap(&request_);
  if (arrival_.has_connection()) arrival_.connection().CountLongCall(1);
}

Call::~Call() {
  if (arrival_.has_connection()) arrival_.connection().CountLongCall(-1);
  if (finite_) --arrival_.resources().finite_calls;
}

void Call::MarkFinite() {
  if (!std::exchange(finite_, true)) ++arrival_.resources().finite_calls;
}

void Call::Cancel() {
  // The gate has stopped counting the request, which stays until the call's next turn.
  abandoned_request_ = admission().request_memory.Force(share(), request_bytes_);
  cancelled_ = true;
}

void Call::Advance() { Follow(CheckAndAttempt(nullptr)); }

absl::StatusOr<Call::Need> Call::CheckAndAttempt(Scratch::Use* scratch) {
  if (cancelled_) return absl::CancelledError("the call was cancelled");
  RANDEN_RETURN_IF_ERROR(arrival_.caller().CheckNotRetired());
  const MergedStackWipes one_wipe;
  const absl::StatusOr<Need> need = Attempt(scratch);
  // A kept generator and the serializer leave results on the stack.
  if (need.value_or(Need::kNothing) == Need::kNothing) WipeStack();
  return need;
}

void Call::Follow(const absl::StatusOr<Need>& need) {
  if (!need.ok() || *need == Need::kNothing) {
    // Reading is paid for last, or a second attempt could be refused for the call's own debt.
    if (reading_work_ != 0) arrival_.caller().Spend(std::exchange(reading_work_, 0), Clock::now());
    return Deliver(need.status());
  }
  if (const absl::Status may_wait = BeforeWait(); !may_wait.ok()) return Deliver(may_wait);
  if (*need == Need::kWorker) return RunOnWorker();
  *need == Need::kReplyMemory ? WaitForReplyMemory() : WaitForQuota();
}

void Call::RunOnWorker() {
  admission().workers.Run(share(), [this, queued = Clock::now()] {
    arrival_.resources().counters.OnDequeue(Clock::now() - queued);
    Scratch::Use scratch(admission().scratch);
    Post([this, need = CheckAndAttempt(&scratch)] { Follow(need); });
  });
}

void Call::WaitForReplyMemory() {
  Limit& budget = admission().reply_memory;
  budget.TakeLater(
      share(), reply_claim_, Clock::now() + kReplyMemoryWait, [this, &budget](Budget::Lease lease) {
        reply_memory_ = std::move(lease);
        Post([this, &budget] {
          reply_memory_ || cancelled_ || IsPatient() ? Advance()
                                                     : Deliver(budget.Refuse(arrival_.caller()));
        });
      });
}

void Call::WaitForQuota() {
  reply_memory_.reset();
  const Clock::duration pause =
      std::min(arrival_.caller().StreamPause(Clock::now()), kLongestPause);
  arrival_.connection().loop().PostAfter(pause, share(), [this] { Advance(); });
}

absl::StatusOr<std::pair<grpc::Slice, uint64_t>> Call::Unwrap(
    const google::protobuf::Descriptor& type, Scratch::Use* scratch) {
  if (!has_small_request()) reading_work_ = request_bytes_;
  if (scratch != nullptr) scratch->Grow(request_bytes_);
  RANDEN_ASSIGN_OR_RETURN(grpc::Slice wire, Flatten(request_));
  grpc::ByteBuffer(&wire, 1).Swap(&request_);
  RANDEN_ASSIGN_OR_RETURN(const uint64_t parsed_bytes, ParsedBytes(wire, type));
  if (scratch != nullptr) scratch->Grow(parsed_bytes);
  return std::pair(std::move(wire), parsed_bytes);
}

bool Call::FitsOnLoop(const Cost& cost) const {
  return cost.work <= arrival_.resources().inline_work;
}

bool Call::TakeReplyMemory(const Cost& cost) {
  reply_claim_ = ReplyMemoryOf(cost);
  if (admission().reply_memory.Resize(reply_memory_, share(), reply_claim_)) return true;
  reply_memory_.reset();
  return false;
}

}  // namespace randen
