#include "server/grpc/gate.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "server/limits/memory_plan.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

using http2::Error;
using http2::kHeaderBytes;
using http2::Type;

// Receive starts this many calls at most. They can share a system call, and still be answered in
// one turn of the loop.
constexpr int kCallsAtOnce = 32;
// What gRPC takes to keep a frame, beside its payload.
constexpr uint64_t kFrameOverhead = 64;
// Twice what gRPC accepts, so that it refuses a call with long headers and we keep the connection.
constexpr size_t kMaxHeaderBlockBytes = 32 << 10;
// gRPC keeps each piece of a frame in an allocation of its own, which no budget counts. So only the
// first and the last piece may be smaller than this.
constexpr size_t kLeastPieceBytes = 4 << 10;
static_assert(kLeastPieceBytes <= Protocol::kLookahead);
// While a client reads nothing, gRPC would queue thousands of acknowledgements, also uncounted.
constexpr int kMostAcksOwed = 128;
constexpr int kPrefixBytes = 5;
constexpr size_t kRememberedEndings = 128;

// A field of one byte on the wire takes far more in gRPC. kCallBytes includes the usual fields, and
// gRPC's limit on metadata allows no more than kMostFields.
uint64_t FieldMemory(const http2::Header& frame, std::string_view payload) {
  constexpr size_t kUsualFields = 16, kMostFields = 512, kFieldBytes = 192;
  const size_t fields = std::clamp(http2::MostFields(frame, payload), kUsualFields, kMostFields);
  return (fields - kUsualFields) * kFieldBytes;
}

// Reads forwards through pieces.
class PieceReader {
 public:
  explicit PieceReader(const Output& pieces) : next_(pieces.begin()), end_(pieces.end()) {}

  bool done() const { return rest_.empty() && next_ == end_; }

  void Read(size_t size, absl::FunctionRef<void(std::string_view)> take) {
    while (size > 0 && !done()) {
      if (rest_.empty()) rest_ = *next_++;
      const std::string_view part = rest_.substr(0, size);
      take(part);
      rest_.remove_prefix(part.size());
      size -= part.size();
    }
  }

 private:
  Output::const_iterator next_, end_;
  std::string_view rest_;
};

}  // namespace

size_t Gate::Receive(std::string_view bytes, Sink grpc) {
  std::string_view rest = bytes;
  SendCancels(grpc);
  for (int started = 0; !rest.empty() && !violated();) {
    const size_t header_bytes = frame_left_ == 0 ? kHeaderBytes : 0;
    if (header_bytes != 0) {
      if (rest.size() < kHeaderBytes) break;
      const http2::Header frame = http2::Header::Parse(rest);
      violation_ = Check(frame);
      if (violated()) {
        host_.OnTransportRefusal();
        break;
      }
      if (!Enter(frame, rest.substr(kHeaderBytes), started)) break;
      if (frame.type == Type::kData) SendCancels(grpc);
      frame_ = frame;
      frame_left_ = kHeaderBytes + frame.length;
    } else if (rest.size() < std::min(frame_left_, kLeastPieceBytes)) {
      break;
    }
    const std::string_view piece = rest.substr(0, frame_left_);
    rest.remove_prefix(piece.size());
    frame_left_ -= piece.size();
    Pass(piece, header_bytes, grpc);
    SendCancels(grpc);
  }
  return bytes.size() - rest.size();
}

// What is not checked here of a control frame's size and contents is left to gRPC.
std::optional<Gate::Violation> Gate::Check(const http2::Header& frame) const {
  const auto unless = [](bool holds, std::string_view reason, Error error = Error::kProtocol) {
    return holds ? std::nullopt : std::optional<Violation>({error, reason});
  };
  if (frame.length > http2::kMaxFrameBytes)
    return Violation{Error::kFrameSize, "a frame is above 16 KiB"};
  if (header_block_ != 0 && (frame.type != Type::kContinuation || frame.stream != frame_.stream)) {
    return Violation{Error::kProtocol, "a header block is interrupted"};
  }
  const bool is_odd = frame.stream % 2 == 1;
  const bool was_opened = is_odd && frame.stream <= last_stream_;
  switch (frame.type) {
    case Type::kHeaders:
      if (frame.has(http2::kPadded)) return unless(false, "gRPC takes no padding");
      return unless(is_odd && !was_opened, "HEADERS must open a new stream with an odd id");
    case Type::kContinuation:
      if (header_block_ == 0) return unless(false, "CONTINUATION follows no HEADERS");
      return unless(header_block_ + frame.length <= kMaxHeaderBlockBytes,
                    "a header block is above 32 KiB", Error::kEnhanceYourCalm);
    case Type::kData: {
      if (frame.has(http2::kPadded)) return unless(false, "gRPC takes no padding");
      if (!was_opened) return unless(false, "DATA is on a stream that was never opened");
      const auto call = calls_.find(frame.stream);
      return unless(call == calls_.end() || !call->second.half_closed,
                    "DATA follows the end of its stream", Error::kStreamClosed);
    }
    case Type::kPriority:
      if (frame.stream == 0) return unless(false, "PRIORITY names no stream");
      return unless(frame.length == 5, "PRIORITY has 5 bytes", Error::kFrameSize);
    case Type::kReset:
      if (frame.length != 4) return unless(false, "RST_STREAM has 4 bytes", Error::kFrameSize);
      // Older gRPC clients also reset a call that they never sent. gRPC ignores that.
      return unless(is_odd, "RST_STREAM is on a stream that no client can open");
    case Type::kWindowUpdate:
      return unless(was_opened || frame.stream == 0,
                    "WINDOW_UPDATE is on a stream that was never opened");
    case Type::kSettings:
      if (frame.length > 1024) return unless(false, "SETTINGS is above 1 KiB", Error::kFrameSize);
      [[fallthrough]];
    case Type::kPing:
      if (acks_owed_ == kMostAcksOwed) {
        return unless(false, "too many SETTINGS and PING frames", Error::kEnhanceYourCalm);
      }
      [[fallthrough]];
    case Type::kGoAway:
      return unless(frame.stream == 0, "a frame of the connection names a stream");
    case Type::kPushPromise:
      return unless(false, "a client can't push");
  }
  // The protocol says to ignore other types, so Pass drops them.
  return std::nullopt;
}

bool Gate::Enter(const http2::Header& frame, std::string_view payload, int& started) {
  if (frame.type == Type::kSettings) {
    if (payload.size() < frame.length) return false;
    table_size_ = http2::TableSizeAfter(payload.substr(0, frame.length), table_size_);
  }
  if (frame.type == Type::kSettings || frame.type == Type::kPing) {
    acks_owed_ += !frame.has(http2::kAck);
  }
  if (frame.type == Type::kHeaders && !StartCall(frame, payload, started)) return false;
  if (frame.type == Type::kHeaders || frame.type == Type::kContinuation) {
    header_block_ += frame.length + kFrameOverhead;
  }
  if (frame.type == Type::kContinuation)
    Grow(frame.stream, frame.length + FieldMemory(frame, payload));
  if (frame.type == Type::kData) Grow(frame.stream, frame.length + kFrameOverhead);
  if (frame.type == Type::kWindowUpdate || (frame.type == Type::kPing && frame.has(http2::kAck))) {
    host_.OnSignOfReading();
  }
  return true;
}

bool Gate::StartCall(const http2::Header& frame, std::string_view payload, int& started) {
  if (started == kCallsAtOnce) return false;
  const uint64_t memory = kCallBytes + frame.length + FieldMemory(frame, payload);
  const bool served = frame.stream <= last_served_;
  const bool admitted = served && host_.Hold(memory_ + memory);
  // The calls that were just started may soon free their memory, so this one is tried again.
  if (!admitted && started > 0) return false;
  last_stream_ = frame.stream;
  ++started;
  if (admitted) {
    calls_[frame.stream].used = memory;
    memory_ += memory;
    ++unanswered_;
    host_.OnCall();
  } else {
    Refuse(frame.stream,
           served ? host_.RefuseMemory() : absl::UnavailableError("the connection is closing"));
  }
  return true;
}

// Each piece goes to gRPC by itself, so that a call keeps no other call's bytes in memory.
void Gate::Pass(std::string_view piece, size_t header_bytes, Sink grpc) {
  if (header_block_ != 0 && frame_.has(http2::kEndHeaders)) {
    // END_HEADERS moves to a further frame, which holds the gate's own header.
    char frames[kHeaderBytes + http2::kMaxFrameBytes + 32];
    char* end = std::ranges::copy(piece, frames).out;
    if (header_bytes != 0) frames[4] = static_cast<char>(frame_.flags & ~http2::kEndHeaders);
    if (frame_left_ == 0) {
      end = http2::WriteStreamField(kStreamHeader, frame_.stream, end);
      header_block_ = 0;
    }
    grpc({frames, end});
  } else if (frame_.type <= Type::kContinuation && frame_.type != Type::kGoAway) {
    grpc(piece);
  }
  if (frame_.type == Type::kData) ReadMessages(frame_.stream, piece.substr(header_bytes));
  if (frame_left_ != 0) return;
  if (frame_.type == Type::kReset) EndCall(frame_.stream);
  if (!frame_.ends_stream()) return;
  if (const auto call = calls_.find(frame_.stream); call != calls_.end()) {
    call->second.half_closed = true;
    StopWaiting(call->first, call->second);
  }
}

void Gate::Grow(uint32_t stream, uint64_t bytes) {
  const auto found = calls_.find(stream);
  if (found == calls_.end()) return;
  Call& call = found->second;
  const uint64_t more =
      std::max(call.used + bytes, call.reserved) - std::max(call.used, call.reserved);
  if (!host_.Hold(memory_ + more)) return Refuse(stream, host_.RefuseMemory());
  memory_ += more;
  call.used += bytes;
}

void Gate::ReadMessages(uint32_t stream, std::string_view data) {
  const auto found = calls_.find(stream);
  if (found == calls_.end()) return;
  Call& call = found->second;
  while (!data.empty()) {
    const size_t step = std::max<size_t>(std::min<uint64_t>(call.message_left, data.size()), 1);
    call.request_bytes += step;
    if (call.message_left != 0) {
      call.message_left -= step;
    } else {
      call.prefix = call.prefix << 8 | static_cast<uint8_t>(data.front());
      if (++call.prefix_bytes == kPrefixBytes) {
        if (const absl::Status status = StartMessage(call); !status.ok())
          return Refuse(stream, status);
      }
    }
    data.remove_prefix(step);
    call.has_message |= !call.in_message();
  }
  if (call.wanted != 0) StartUploads();
}

absl::Status Gate::StartMessage(Call& call) {
  const uint64_t flag = call.prefix >> 32;
  call.message_left = call.prefix & 0xffff'ffff;
  call.prefix = call.prefix_bytes = 0;
  if (flag == 1)
    return absl::UnimplementedError("randend takes no compressed requests; turn gzip off");
  if (flag != 0) {
    return absl::UnimplementedError(
        "this port speaks gRPC, and the body is no gRPC message; JSON goes to --listen_http");
  }
  // The messages of a call count together.
  const uint64_t size = call.request_bytes - kPrefixBytes + call.message_left;
  if (size > max_request_bytes_) {
    host_.OnTransportRefusal();
    return TooLargeError(size, max_request_bytes_);
  }
  if (size + kPrefixBytes > http2::kInitialWindow && call.reserved == 0 && call.wanted == 0) {
    // The margin is the overhead of frames of the usual size.
    call.wanted = std::min(call.used, 2 * kCallBytes) + size + size / 128;
    ++waiting_;
  }
  return absl::OkStatus();
}

// A large request takes all its memory at once, so an upload that has begun can finish. Uploads
// start in order, and leave half of the room for the calls that are still to come.
void Gate::StartUploads() {
  for (auto next = calls_.begin(); waiting_ > 0 && next != calls_.end(); ++next) {
    auto& [stream, call] = *next;
    if (call.wanted == 0) continue;
    const uint64_t more = std::max(call.wanted, call.used) - call.used;
    if (reserved_ != 0 && reserved_ + 2 * more > host_.Room()) return;
    if (!host_.Hold(memory_ + more)) return;
    memory_ += more;
    reserved_ += call.reserved = call.wanted;
    StopWaiting(stream, call);
  }
}

void Gate::StopWaiting(uint32_t stream, Call& call) {
  if (std::exchange(call.wanted, 0) == 0) return;
  --waiting_;
  if (call.withheld != 0)
    own_frames_ += http2::WindowUpdate(stream, std::exchange(call.withheld, 0));
}

void Gate::Tick(int stall_seconds, bool in_the_way, bool stuck) {
  StartUploads();
  std::vector<std::pair<uint32_t, absl::Status>> ended;
  for (auto& [stream, call] : calls_) {
    if (call.wanted != 0 || call.request_bytes >= call.progress + kLeastProgressBytes) {
      call.progress = call.request_bytes;
      call.idle_seconds = 0;
    }
    const bool stalled = ++call.idle_seconds > stall_seconds;
    // EndingOf could not remember more, so the rest wait for the next tick.
    if (ended.size() == kRememberedEndings) continue;
    if (call.wanted != 0 && stuck) {
      ended.emplace_back(stream, host_.RefuseMemory());
    } else if (stalled && (call.in_message() ||
                           (call.answered ? in_the_way : !call.has_message && !call.half_closed))) {
      host_.OnTransportRefusal();
      ended.emplace_back(stream, absl::DeadlineExceededError(
                                     "the request was begun and not sent (--stall_timeout)"));
    }
  }
  for (const auto& [stream, status] : ended) Refuse(stream, status);
}

void Gate::Refuse(uint32_t stream, const absl::Status& status) {
  const auto call = calls_.find(stream);
  // Once a response has begun, a status could land in the middle of a message. So the call is
  // only reset, with the error that clients report as RESOURCE_EXHAUSTED. After a status, a reset
  // with no error tells the client to stop its upload.
  const bool answered = call != calls_.end() && call->second.answered;
  if (!answered) own_frames_ += http2::StatusResponse(stream, status, table_size_);
  own_frames_ += http2::Reset(stream, answered ? Error::kEnhanceYourCalm : Error::kNone);
  Remember(stream, answered ? absl::StatusCode::kResourceExhausted : status.code());
  cancels_.push_back(stream);
  must_wait_ = writing_;
  EndCall(stream);
}

void Gate::Remember(uint32_t stream, absl::StatusCode code) {
  if (endings_.size() == 2 * kRememberedEndings) {
    endings_.erase(endings_.begin(), endings_.begin() + kRememberedEndings);
  }
  endings_.emplace_back(stream, code);
}

std::optional<absl::StatusCode> Gate::EndingOf(uint32_t stream) const {
  for (const auto& [ended, code] : endings_) {
    if (ended == stream) return code;
  }
  return std::nullopt;
}

std::optional<uint64_t> Gate::RequestBytesOf(uint32_t stream) const {
  const auto call = calls_.find(stream);
  return call == calls_.end() ? std::nullopt : std::optional(call->second.request_bytes);
}

void Gate::SendCancels(Sink grpc) {
  if (!has_cancels()) return;
  for (const uint32_t stream : std::exchange(cancels_, {}))
    grpc(http2::Reset(stream, Error::kCancel));
  if (!writing_) OnSent();
}

// However a call ends, gRPC keeps it until it has heard of that, and its write has finished.
void Gate::EndCall(uint32_t stream) {
  const auto found = calls_.find(stream);
  if (found == calls_.end()) return;
  const Call& call = found->second;
  if (!call.answered) --unanswered_;
  if (call.wanted != 0) --waiting_;
  reserved_ -= call.reserved;
  ended_ += std::max(call.used, call.reserved);
  calls_.erase(found);
  if (!writing_) OnSent();
}

void Gate::OnSent() {
  writing_ = must_wait_ = false;
  if (!cancels_.empty() || ended_ == 0) return;
  memory_ -= std::exchange(ended_, 0);
  host_.Hold(memory_);
  StartUploads();
}

Output Gate::Send(const Output& frames) {
  greeted_ = writing_ = true;
  acks_owed_ = 0;
  Output kept;
  const auto keep = [&](std::string_view part) {
    if (kept.empty() || kept.back().end() != part.begin()) return kept.push_back(part);
    kept.back() = {kept.back().begin(), part.end()};
  };
  for (PieceReader reader(frames); !reader.done();) {
    // The header, and as much of the payload as RST_STREAM, WINDOW_UPDATE and GOAWAY need.
    char start[kHeaderBytes + 8] = {}, *end = start;
    const auto copy = [&](std::string_view part) { end += part.copy(end, part.size()); };
    PieceReader ahead = reader;
    ahead.Read(kHeaderBytes, copy);
    const http2::Header frame = http2::Header::Parse({start, kHeaderBytes});
    if (frame.type > Type::kHeaders) ahead.Read(std::min<size_t>(frame.length, 8), copy);
    const bool sent = NoteSent(frame, http2::ReadNumber({start + kHeaderBytes, 4}),
                               http2::ReadNumber({start + kHeaderBytes + 4, 4}));
    reader.Read(kHeaderBytes + frame.length, [&](std::string_view part) {
      if (sent) keep(part);
    });
  }
  return kept;
}

bool Gate::NoteSent(const http2::Header& frame, uint32_t first_word, uint32_t second_word) {
  if (frame.type == Type::kGoAway || frame.type == Type::kReset) {
    const auto error = static_cast<Error>(frame.type == Type::kReset ? first_word : second_word);
    if (error == Error::kRefusedStream || error == Error::kEnhanceYourCalm)
      host_.OnTransportRefusal();
  }
  if (frame.type == Type::kGoAway) {
    last_served_ = std::min(last_served_, first_word);
    while (!calls_.empty() && calls_.rbegin()->first > last_served_)
      EndCall(calls_.rbegin()->first);
  }
  const auto found = calls_.find(frame.stream);
  if (found == calls_.end()) return true;
  Call& call = found->second;
  if (frame.type == Type::kWindowUpdate && call.wanted != 0) {
    call.withheld += first_word;
    return false;
  }
  if (frame.type == Type::kReset || frame.ends_stream()) {
    EndCall(frame.stream);
  } else if (frame.type == Type::kHeaders || frame.type == Type::kData) {
    if (!call.in_message()) call.idle_seconds = 0;
    if (!std::exchange(call.answered, true)) --unanswered_;
  }
  return true;
}

void Gate::Drain() { own_frames_ += http2::GoAway(last_served_, Error::kNone, "shutting down"); }

std::string Gate::Farewell(std::string_view reason) {
  const Violation end = violation_.value_or(Violation{Error::kNone, reason});
  return absl::StrCat(greeted_ ? "" : http2::Frame(Type::kSettings, 0, 0, ""), TakeOwnFrames(),
                      http2::GoAway(std::min(last_stream_, last_served_), end.error, end.reason));
}

}  // namespace randen
