#include "server/rpc/stream_call.h"

#include <algorithm>
#include <bit>
#include <list>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/keys/secret.h"
#include "core/keys/stack_wipes.h"
#include "core/requests/request_checks.h"
#include "core/requests/result_stream.h"
#include "core/status_macros.h"
#include "server/rpc/piece.h"
#include "server/rpc/wire.h"

namespace randen {
namespace {

// A parsed request of this size is part of kStreamBytes.
constexpr uint64_t kUncountedRequestBytes = 1 << 10;
// With this many pieces under way, a costly draw keeps three workers busy while one piece is sent.
constexpr size_t kMostPieces = 4;

// Draws each piece once the one before it is sent, or costly ones ahead of that. Apart from the
// jobs that it gives to workers, it runs on its connection's loop. It deletes itself.
class StreamCall final : public grpc::ServerWriteReactor<grpc::ByteBuffer>, private Call {
 public:
  StreamCall(Arrival arrival, StreamKind kind, const grpc::ByteBuffer& request)
      : Call(std::move(arrival), request), kind_(kind) {
    const absl::Status admitted = Admit();
    admitted.ok() ? Advance() : End(admitted);
  }

 private:
  struct Piece {
    Budget::Lease memory;
    // Empty until it is drawn.
    Messages messages;
  };

  absl::Status Admit() {
    RANDEN_RETURN_IF_ERROR(arrival_.Admit());
    place_ = admission().streams.Take(share(), 1);
    if (place_ == nullptr) return admission().streams.Refuse(arrival_.caller());
    if (kind_ == StreamKind::kDraw) MarkFinite();
    return absl::OkStatus();
  }

  absl::StatusOr<Need> Attempt(Scratch::Use* scratch) override {
    if (arrival_.caller().StreamPause(Clock::now()) > Clock::duration::zero()) return Need::kQuota;
    // Even planning a piece may read all of the request.
    if (scratch == nullptr && !has_small_request()) return Need::kWorker;
    const absl::Cleanup drop_draw = [this] {
      if (!keeps_draw_) AnyRequest().Swap(&draw_);
    };
    if (!keeps_draw_) RANDEN_RETURN_IF_ERROR(ParseRequest(scratch));
    return DrawPiece(scratch);
  }

  // The request stays parsed if there is memory for that. If not, each piece parses it again.
  absl::Status ParseRequest(Scratch::Use* scratch) {
    RANDEN_ASSIGN_OR_RETURN(const auto request, Unwrap(kind_ == StreamKind::kBytes
                                                           ? *v1::StreamBytesRequest::descriptor()
                                                           : *v1::StreamDrawRequest::descriptor(),
                                                       scratch));
    parsed_bytes_ = request.second;
    RANDEN_RETURN_IF_ERROR(kind_ == StreamKind::kBytes ? ParseBytes(request.first)
                                                       : ParseDraw(request.first));
    keeps_draw_ = parsed_bytes_ <= kUncountedRequestBytes ||
                  admission().request_memory.Resize(draw_memory_, share(), parsed_bytes_);
    if (keeps_draw_) DropRequest();
    return absl::OkStatus();
  }

  absl::Status ParseBytes(const grpc::Slice& wire) {
    v1::StreamBytesRequest request;
    RANDEN_RETURN_IF_ERROR(Parse(wire, request));
    if (!request.unbounded()) MarkFinite();
    RANDEN_ASSIGN_OR_RETURN(draw_, DrawOf(request));
    return OpenOnce(request.chunk_size());
  }

  absl::Status ParseDraw(const grpc::Slice& wire) {
    v1::StreamDrawRequest request;
    RANDEN_RETURN_IF_ERROR(Parse(wire, request));
    RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
    request.mutable_draw()->Swap(&draw_);
    return OpenOnce(0);
  }

  absl::Status OpenOnce(uint64_t piece_values) {
    if (stream_) return absl::OkStatus();
    RANDEN_ASSIGN_OR_RETURN(stream_,
                            ResultStream::Open(arrival_.caller().drawer(), draw_, piece_values));
    return absl::OkStatus();
  }

  // Pieces shrink as unread ones fill their budget, down to a size that no budget counts. So
  // stalled streams slow the others down, but never stop them.
  uint64_t RoomForPiece() const {
    return std::max(std::bit_floor(admission().stream_memory.Room(share()) / 2), kSmallReplyBytes);
  }

  absl::StatusOr<Need> DrawPiece(Scratch::Use* scratch) {
    const uint64_t room = RoomForPiece();
    const uint64_t array_bytes = std::bit_floor(admission().reply_memory.Room(share()));
    RANDEN_ASSIGN_OR_RETURN(const Plan plan, stream_->PlanNext(room, array_bytes));
    if (scratch == nullptr && !FitsOnLoop(plan.cost)) return Need::kWorker;
    // A piece that can't shrink is a reply like any other.
    if (plan.cost.reply_bytes <= room) {
      reply_memory_ = admission().stream_memory.Force(share(), ReplyMemoryOf(plan.cost));
    } else if (!TakeReplyMemory(plan.cost)) {
      return Need::kReplyMemory;
    }
    if (scratch != nullptr) scratch->Grow(parsed_bytes_ + plan.cost.scratch_bytes);

    arrival_.caller().Spend(plan.cost.work, Clock::now());
    RANDEN_ASSIGN_OR_RETURN(Messages messages,
                            DrawMessages(*stream_, kind_, [this] { return cancelled(); }));
    pieces_.push_back({std::move(reply_memory_), std::move(messages)});
    draws_ahead_ = keeps_draw_ && has_small_request() && plan.best_piece && !FitsOnLoop(plan.cost);
    return Need::kNothing;
  }

  // Gives the next piece to a worker, if it needs no wait and no shrinking. Any other piece is left
  // to Attempt, which also reports the errors that are passed over here.
  bool DrawAhead() {
    Caller& caller = arrival_.caller();
    if (!draws_ahead_ || pieces_.size() == kMostPieces || stream_->done()) return false;
    const Clock::time_point now = Clock::now();
    if (caller.StreamPause(now) > Clock::duration::zero()) return false;
    const absl::StatusOr<Plan> plan = stream_->PlanNext();
    if (!plan.ok() || ReplyMemoryOf(plan->cost) == 0 || plan->cost.reply_bytes > RoomForPiece()) {
      return false;
    }
    std::optional<ResultStream> part = stream_->SplitOff();
    if (!part) return false;
    caller.Spend(plan->cost.work, now);
    pieces_.push_back({admission().stream_memory.Force(share(), ReplyMemoryOf(plan->cost)), {}});
    ++jobs_;
    admission().workers.Run(share(), [this, &piece = pieces_.back(), part = *std::move(part),
                                      cost = plan->cost, now]() mutable {
      arrival_.resources().counters.OnDequeue(Clock::now() - now);
      absl::StatusOr<Messages> messages = DrawOnWorker(part, cost);
      loop().Post(share(), [this, &piece, messages = std::move(messages)]() mutable {
        --jobs_;
        failure_.Update(messages.status());
        if (messages.ok()) piece.messages = *std::move(messages);
        Continue();
      });
    });
    return true;
  }

  absl::StatusOr<Messages> DrawOnWorker(ResultStream& part, const Cost& cost) const {
    if (cancelled()) return Cancelled();
    RANDEN_RETURN_IF_ERROR(arrival_.caller().CheckNotRetired());
    Scratch::Use scratch(admission().scratch);
    scratch.Grow(parsed_bytes_ + cost.scratch_bytes);
    const MergedStackWipes one_wipe;
    absl::StatusOr<Messages> messages = DrawMessages(part, kind_, [this] { return cancelled(); });
    // The serializer leaves results on the stack.
    WipeStack();
    return messages;
  }

  // A fresh order that broke off would have to start again.
  bool IsPatient() const override { return has_sent_; }

  void Deliver(const absl::Status& status) override {
    // StreamBytes sends no empty chunk, but drawing one checks the session.
    if (!status.ok() || (kind_ == StreamKind::kBytes && stream_->total() == 0)) return End(status);
    has_sent_ = true;
    Continue();
  }

  void OnWriteDone(bool ok) override {
    if (Loop::Current() != &loop()) return loop().Post(share(), [this, ok] { OnWriteDone(ok); });
    is_sending_ = false;
    pieces_.front().messages.pop_front();
    if (pieces_.front().messages.empty()) pieces_.pop_front();
    if (!ok) failure_.Update(Cancelled());
    Continue();
  }

  // Runs whenever a piece has been drawn or a message sent.
  void Continue() {
    if (!failure_.ok()) {
      if (jobs_ == 0 && !is_sending_) End(failure_);
      return;
    }
    while (DrawAhead()) continue;
    if (pieces_.empty()) return stream_->done() ? End(absl::OkStatus()) : Advance();
    if (is_sending_ || pieces_.front().messages.empty()) return;
    is_sending_ = true;
    StartWrite(&pieces_.front().messages.front());
  }

  // The status may wait for the client, and the generator's keys shouldn't.
  void End(const absl::Status& status) {
    stream_.reset();
    pieces_.clear();
    DropRequest();
    Finish(arrival_.Conclude(status));
  }

  void OnCancel() override {
    if (place_ != nullptr) Cancel();
  }
  void OnDone() override { delete this; }

  Loop& loop() const { return arrival_.connection().loop(); }
  static absl::Status Cancelled() { return absl::CancelledError("the call was cancelled"); }

  const StreamKind kind_;
  Budget::Lease place_;
  Budget::Lease draw_memory_;
  uint64_t parsed_bytes_ = 0;
  bool keeps_draw_ = false;
  AnyRequest draw_;
  std::optional<ResultStream> stream_;
  // In the order of the result. Attempt runs only while there are none.
  std::list<Piece> pieces_;
  // How many of them workers have not handed back. The call must outlive those jobs.
  int jobs_ = 0;
  bool draws_ahead_ = false;
  bool is_sending_ = false;
  bool has_sent_ = false;
  absl::Status failure_;
};

}  // namespace

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartStreamCall(Arrival arrival, StreamKind kind,
                                                            const grpc::ByteBuffer& request) {
  return new StreamCall(std::move(arrival), kind, request);
}

}  // namespace randen
