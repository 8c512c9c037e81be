#include "server/calls/stream_call.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "core/requests/delimited.h"
#include "core/requests/request_checks.h"
#include "core/status_macros.h"

namespace randen {
namespace {

// The memory of a stream's generator, which kCallBytes doesn't include.
constexpr uint64_t kStreamBytes = 4 << 10;
// With this many pieces under way, a costly draw keeps three workers busy while one piece is sent.
constexpr size_t kMostPieces = 4;
// Long arrays are cut into messages of this size, so that a client can copy one while it is still
// in the CPU's cache, and while the next is on its way.
constexpr size_t kCutBytes = 1 << 20;

using Messages = StreamCall::Messages;

// The StreamDrawResponse of a result whose draw has put one field in `encoded`.
absl::Cord SerializeWith(const AnyResult& result, const absl::Cord& encoded) {
  const int field = result.response_case();
  const auto* const kind = AnyResult::descriptor()->FindFieldByNumber(field);
  absl::Cord response = AnyResult::GetReflection()->GetMessage(result, kind).SerializeAsCord();
  response.Append(encoded);
  return Delimited(v1::StreamDrawResponse::kResultFieldNumber,
                   Delimited(field, std::move(response)));
}

// Draws the piece that the stream planned last, and encodes it. That gives one message, or several
// if it is a long array of a sample's indices.
absl::StatusOr<Messages> DrawMessages(ResultStream& stream, bool as_bytes,
                                      Drawer::Cancelled cancelled) {
  google::protobuf::Arena arena;
  auto& response = *google::protobuf::Arena::Create<v1::StreamDrawResponse>(&arena);
  AnyResult& result = *response.mutable_result();
  absl::Cord encoded;
  RANDEN_RETURN_IF_ERROR(stream.Next(result, cancelled, {}, &encoded));
  if (!encoded.empty()) return Messages{SerializeWith(result, encoded)};
  // On the wire, a GetBytesResponse is a StreamBytesResponse.
  if (as_bytes) return Messages{result.get_bytes().SerializeAsCord()};

  const absl::Cord array = result.sample().packed().data();
  if (array.size() <= kCutBytes || !result.sample().items().empty()) {
    return Messages{response.SerializeAsCord()};
  }
  Messages messages;
  for (size_t at = 0; at < array.size(); at += kCutBytes) {
    result.mutable_sample()->mutable_packed()->set_data(array.Subcord(at, kCutBytes));
    messages.push_back(response.SerializeAsCord());
  }
  return messages;
}

}  // namespace

StreamCall::StreamCall(Arrival arrival, absl::AnyInvocable<void(const absl::Cord&)> send)
    : Call(std::move(arrival)),
      is_bytes_(method_.descriptor->input_type() == v1::StreamBytesRequest::descriptor()),
      send_(std::move(send)) {}

void StreamCall::Begin() {
  if (const absl::Status admitted = Admit(); !admitted.ok()) return Stop(admitted);
  generator_memory_ = resources().memory.requests.Take(share(), kStreamBytes);
  if (generator_memory_ == nullptr) return Stop(client_->Refuse(resources().memory.requests));
  if (!is_bytes_) MarkFinite();
  Follow(AttemptHere());
}

absl::StatusOr<Call::Need> StreamCall::Attempt(Scratch::Use* scratch) {
  if (caller().StreamPause(Now()) > Clock::duration::zero()) return Need::kQuota;
  // Even planning a piece may read all of the request.
  if (scratch == nullptr && !has_small_request()) return Need::kWorker;
  const absl::Status read = parsed_memory_ != nullptr ? absl::OkStatus() : ReadRequest(scratch);
  const absl::StatusOr<Need> need = read.ok() ? DrawPiece(scratch) : read;
  if (parsed_memory_ == nullptr) arena_.reset();
  return need;
}

absl::Status StreamCall::ReadRequest(Scratch::Use* scratch) {
  using google::protobuf::Arena;
  auto& request = *Arena::Create<v1::StreamDrawRequest>(&arena_.emplace());
  uint64_t piece_values = 0;
  if (is_bytes_) {
    v1::StreamBytesRequest bytes;
    RANDEN_RETURN_IF_ERROR(Parse(bytes, scratch));
    if (!bytes.unbounded()) MarkFinite();
    RANDEN_ASSIGN_OR_RETURN(*request.mutable_draw(), DrawOf(bytes));
    piece_values = bytes.chunk_size();
  } else {
    RANDEN_RETURN_IF_ERROR(Parse(request, scratch));
    RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request));
  }
  if (!stream_) {
    RANDEN_ASSIGN_OR_RETURN(stream_,
                            ResultStream::Open(caller().drawer(), request.draw(), piece_values));
  }
  stream_->Rebind(request.draw());
  KeepParsed(parsed_bytes_);
  return absl::OkStatus();
}

// Pieces shrink as unsent ones fill their budget, down to a size that no budget counts. So stalled
// streams slow the others down, but never stop them.
uint64_t StreamCall::RoomForPiece() const {
  return std::max(std::bit_floor(resources().memory.pieces.Room(share()) / 2), kSmallReplyBytes);
}

absl::StatusOr<Call::Need> StreamCall::DrawPiece(Scratch::Use* scratch) {
  Memory& memory = resources().memory;
  const uint64_t room = RoomForPiece();
  const uint64_t array_bytes = std::bit_floor(memory.replies.Room(share()));
  RANDEN_ASSIGN_OR_RETURN(const Plan plan, stream_->PlanNext(room, array_bytes));
  if (scratch == nullptr && !FitsOnLoop(plan.cost)) return Need::kWorker;
  // A piece that can't shrink is a reply like any other.
  if (plan.cost.reply_bytes <= room) {
    reply_memory_ = memory.pieces.Force(share(), ReplyMemoryOf(plan.cost));
  } else if (!TakeReplyMemory(plan.cost)) {
    return Need::kReplyMemory;
  }
  if (scratch != nullptr) scratch->Grow(parsed_bytes_ + plan.cost.scratch_bytes);

  caller().Spend(plan.cost.work, Now());
  RANDEN_ASSIGN_OR_RETURN(Messages messages,
                          DrawMessages(*stream_, is_bytes_, [this] { return cancelled(); }));
  pieces_.push_back({std::move(reply_memory_), std::move(messages)});
  draws_ahead_ =
      parsed_memory_ != nullptr && has_small_request() && plan.best_piece && !FitsOnLoop(plan.cost);
  return Need::kNothing;
}

// Gives the next piece to a worker, if it needs no wait and no shrinking. Any other piece is left
// to Attempt, which also reports the errors that are passed over here.
bool StreamCall::DrawAhead() {
  if (!draws_ahead_ || pieces_.size() == kMostPieces || stream_->done()) return false;
  if (caller().StreamPause(Now()) > Clock::duration::zero()) return false;
  const absl::StatusOr<Plan> plan = stream_->PlanNext();
  if (!plan.ok() || ReplyMemoryOf(plan->cost) == 0 || plan->cost.reply_bytes > RoomForPiece()) {
    return false;
  }
  std::optional<ResultStream> part = stream_->SplitOff();
  if (!part) return false;
  caller().Spend(plan->cost.work, Now());
  pieces_.push_back({resources().memory.pieces.Force(share(), ReplyMemoryOf(plan->cost)), {}});
  ++jobs_;
  auto drawn = std::make_shared<Messages>();
  RunOnWorker(
      [this, drawn, part = *std::move(part),
       cost = plan->cost](Scratch::Use& scratch) mutable -> absl::Status {
        scratch.Grow(parsed_bytes_ + cost.scratch_bytes);
        RANDEN_ASSIGN_OR_RETURN(*drawn,
                                DrawMessages(part, is_bytes_, [this] { return cancelled(); }));
        return absl::OkStatus();
      },
      [this, drawn, &piece = pieces_.back()](const absl::Status& status) {
        --jobs_;
        failure_.Update(status);
        piece.messages = std::move(*drawn);
        Continue();
      });
  return true;
}

void StreamCall::Deliver(const absl::Status& status) {
  // StreamBytes sends no empty chunk, but drawing one checks the session.
  if (!status.ok() || (is_bytes_ && stream_->total() == 0)) return Stop(status);
  has_sent_ = true;
  Continue();
}

void StreamCall::OnSent(bool ok) {
  is_sending_ = false;
  pieces_.front().messages.pop_front();
  if (pieces_.front().messages.empty()) pieces_.pop_front();
  if (!ok) failure_.Update(absl::CancelledError());
  Continue();
}

void StreamCall::Continue() {
  if (!failure_.ok()) {
    if (jobs_ == 0 && !is_sending_) Stop(failure_);
    return;
  }
  while (DrawAhead()) continue;
  if (pieces_.empty()) return stream_->done() ? Stop(absl::OkStatus()) : Follow(AttemptHere());
  if (is_sending_ || pieces_.front().messages.empty()) return;
  is_sending_ = true;
  send_(pieces_.front().messages.front());
}

// The status may long stay unsent, so the generator and its keys are freed first.
void StreamCall::Stop(const absl::Status& status) {
  stream_.reset();
  pieces_.clear();
  arena_.reset();
  End(status);
}

}  // namespace randen
