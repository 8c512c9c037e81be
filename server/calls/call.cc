#include "server/calls/call.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "core/keys/secret.h"
#include "core/keys/stack_wipes.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// A stream that waits for its quota wakes this often, to notice a cancellation.
constexpr Clock::duration kLongestPause = std::chrono::milliseconds(250);

}  // namespace

// Reply buffers come in powers of two.
uint64_t ReplyMemoryOf(const Cost& cost) {
  return cost.reply_bytes <= kSmallReplyBytes ? 0 : std::bit_ceil(cost.reply_bytes);
}

Call::Call(Arrival arrival)
    : client_(arrival.client.connection().shared_from_this(), &arrival.client),
      method_(arrival.method),
      codec_(arrival.codec),
      request_(std::move(arrival.request)),
      start_(Now()),
      request_bytes_(request_.size()) {
  resources().counters.OnStart(method_.descriptor->index());
  if (client_->caller() != nullptr) caller().metrics().calls->Increment();
}

Call::~Call() {
  if (is_long_) --client_->long_calls;
  if (finite_) --resources().finite_calls;
}

absl::Status Call::Admit() const {
  RANDEN_RETURN_IF_ERROR(client_->Admit());
  RANDEN_RETURN_IF_ERROR(caller().CheckNotRetired());
  return caller().CheckQuota(start_);
}

void Call::Run(absl::AnyInvocable<void(const absl::Status&)> done) {
  done_ = std::move(done);
  is_long_ = true;
  ++client_->long_calls;
  Begin();
}

void Call::MarkFinite() {
  if (!std::exchange(finite_, true)) ++resources().finite_calls;
}

void Call::Cancel(absl::StatusCode code) {
  if (cancelled()) return;
  cancelled_ = code;
  // The protocol stops counting the call's memory now, but the call stays until its next turn.
  abandoned_request_ = resources().memory.requests.Force(share(), kCallBytes + request_bytes_);
}

void Call::Conclude(const absl::Status& status) const {
  resources().counters.OnFinish(method_.descriptor->index(),
                                cancelled() ? cancelled_.load() : status.code(), Now() - start_);
}

void Call::End(const absl::Status& status) {
  request_.Clear();
  parsed_memory_.reset();
  Conclude(status);
  std::exchange(done_,
                nullptr)(cancelled() ? absl::Status(cancelled_, "the call was cut short") : status);
}

absl::Status Call::Guard(absl::FunctionRef<absl::Status()> step) const {
  if (cancelled()) return absl::CancelledError();
  RANDEN_RETURN_IF_ERROR(caller().CheckNotRetired());
  const MergedStackWipes one_wipe;
  absl::Status status = step();
  // A kept generator and the serializer leave results on the stack.
  WipeStack();
  return status;
}

absl::StatusOr<Call::Need> Call::AttemptHere() {
  absl::StatusOr<Need> need;
  RANDEN_RETURN_IF_ERROR(Guard([&] { return (need = Attempt(nullptr)).status(); }));
  return need;
}

void Call::Follow(const absl::StatusOr<Need>& need) {
  if (!need.ok() || *need == Need::kNothing) {
    // Reading is paid for last, or a second attempt could be refused for the call's own debt.
    if (reading_work_ != 0) caller().Spend(std::exchange(reading_work_, 0), Now());
    return Deliver(need.status());
  }
  if (*need == Need::kReplyMemory) return WaitForReplyMemory();
  if (*need == Need::kQuota) return WaitForQuota();
  RunOnWorker(
      [this](Scratch::Use& scratch) -> absl::Status {
        RANDEN_ASSIGN_OR_RETURN(need_, Attempt(&scratch));
        return absl::OkStatus();
      },
      [this](const absl::Status& status) { status.ok() ? Follow(need_) : Follow(status); });
}

void Call::RunOnWorker(absl::AnyInvocable<absl::Status(Scratch::Use&)> job,
                       absl::AnyInvocable<void(const absl::Status&)> then) {
  ++client_->jobs;
  resources().workers.Run(share(), [this, self = shared_from_this(), job = std::move(job),
                                    then = std::move(then), queued = Now()]() mutable {
    resources().counters.OnDequeue(Now() - queued);
    Scratch::Use scratch(resources().scratch);
    const absl::Status status = Guard([&] { return std::exchange(job, nullptr)(scratch); });
    const Share account = share();
    Loop& loop = client_->connection().loop();
    loop.Post(account, [self = std::move(self), then = std::move(then), status]() mutable {
      --self->client_->jobs;
      then(status);
    });
  });
}

void Call::WaitForReplyMemory() {
  Budget& replies = resources().memory.replies;
  client_->WaitFor(replies, reply_claim_,
                   [this, &replies, self = shared_from_this()](Budget::Lease lease) {
                     reply_memory_ = std::move(lease);
                     if (reply_memory_ || cancelled()) return Follow(AttemptHere());
                     IsPatient() ? WaitForQuota() : Follow(client_->Refuse(replies));
                   });
}

void Call::WaitForQuota() {
  reply_memory_.reset();
  const Clock::duration pause = std::min(caller().StreamPause(Now()), kLongestPause);
  client_->connection().loop().PostAfter(
      pause, share(), [self = shared_from_this()] { self->Follow(self->AttemptHere()); });
}

absl::Status Call::Parse(Codec::Message& request, Scratch::Use* scratch) {
  if (!has_small_request()) reading_work_ = request_bytes_;
  if (parsed_bytes_ == 0 && (!has_small_request() || method_.descriptor->server_streaming())) {
    RANDEN_ASSIGN_OR_RETURN(parsed_bytes_, codec_.ParsedBytes(request_, *request.GetDescriptor()));
  }
  if (scratch != nullptr) scratch->Grow(parsed_bytes_);
  return codec_.Parse(request_, request);
}

// A parsed request that is kept only saves time, so it must leave most of the room to new requests.
bool Call::KeepParsed(uint64_t bytes) {
  Budget& requests = resources().memory.requests;
  if (bytes > kSmallRequestBytes && requests.used() + 2 * bytes > requests.Room(share()))
    return false;
  parsed_memory_ = requests.Take(share(), bytes);
  if (parsed_memory_ == nullptr) return false;
  request_.Clear();
  return true;
}

bool Call::TakeReplyMemory(const Cost& cost) {
  reply_claim_ = ReplyMemoryOf(cost);
  if (resources().memory.replies.Resize(reply_memory_, share(), reply_claim_)) return true;
  reply_memory_.reset();
  return false;
}

}  // namespace randen
