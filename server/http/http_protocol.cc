#include "server/http/http_protocol.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/limits/memory_plan.h"

namespace randen {

size_t HttpProtocol::Receive(std::string_view bytes) {
  std::string_view rest = bytes;
  while (CanReceive() && !rest.empty()) {
    const absl::StatusOr<size_t> taken = parser_.Read(rest);
    if (!taken.ok()) {
      // Nothing after a fault can be trusted to start a request.
      Drain();
      Reject(absl::IsOutOfRange(taken.status()) ? 431 : 400,
             absl::InvalidArgumentError(taken.status().message()));
      return bytes.size();
    }
    if (*taken == 0) break;
    rest.remove_prefix(*taken);
    HttpRequest& request = parser_.request();
    if (state_ == State::kHead && parser_.has_head()) {
      state_ = State::kWorking;
      connection_.NoteCall();
      OnHead(request);
    } else if (state_ == State::kBody) {
      if (!request.body_bytes) OnChunk(request.body.size());
      if (state_ == State::kBody && parser_.done()) ReadBody();
    }
  }
  return bytes.size() - rest.size();
}

void HttpProtocol::ReadBody() {
  owes_continue_ = parser_.request().expects_continue && !parser_.done();
  state_ = parser_.done() ? State::kWorking : State::kBody;
  parser_.done() ? OnRequest(parser_.request()) : connection_.Wake();
}

// The reason phrase is optional, and clients ignore it.
void HttpProtocol::Reply(int http_status, std::string_view content_type, const absl::Cord& body,
                         std::string_view headers) {
  if (closed()) return;
  HttpRequest& request = parser_.request();
  request.body.Clear();
  is_last_reply_ = draining_ || !parser_.done() || !request.keep_alive;
  reply_head_ =
      absl::StrCat(http_status, http_status == 200 ? " OK" : " ",
                   "\r\nContent-Type: ", content_type, "\r\nContent-Length: ", body.size(),
                   "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: ",
                   is_last_reply_ ? "close\r\n" : "keep-alive\r\n", headers, "\r\n");
  if (request.method != "HEAD") reply_body_ = body;
  state_ = State::kReplying;
  connection_.Wake();
}

// TCP shows a client that has gone just like one that has only closed its sending side. So such a
// client is sent the bytes that start every reply early, which breaks the socket if it has gone.
bool HttpProtocol::HasOutput() const {
  if (state_ == State::kWorking) return !version_sent_ && connection_.socket().hung_up();
  return !sending_ && (state_ == State::kReplying || owes_continue_);
}

Output HttpProtocol::TakeOutput() {
  Output output;
  if (!version_sent_) output.push_back("HTTP/1.1 ");
  version_sent_ = state_ == State::kWorking;
  owes_continue_ = false;
  if (state_ == State::kBody) output.push_back("100 Continue\r\n\r\n");
  if (state_ != State::kReplying) return output;
  sending_ = true;
  output.push_back(reply_head_);
  for (const std::string_view chunk : reply_body_.Chunks()) output.push_back(chunk);
  return output;
}

void HttpProtocol::OnSent() {
  if (!std::exchange(sending_, false)) return;
  reply_body_.Clear();
  parser_.Reset();
  state_ = State::kHead;
  progress_ = slow_seconds_ = 0;
  OnReplySent();
  if (is_last_reply_) connection_.Leave("");
}

void HttpProtocol::Tick() {
  if (!CanReceive() || !parser_.has_begun()) return;
  if (const uint64_t size = parser_.request().body.size();
      size >= progress_ + kLeastProgressBytes) {
    progress_ = size;
    slow_seconds_ = 0;
  }
  if (++slow_seconds_ <= stall_seconds_) return;
  Reject(408, absl::DeadlineExceededError("the request was begun and not sent (--stall_timeout)"));
}

void HttpProtocol::OnClosed() {
  state_ = State::kClosed;
  reply_body_.Clear();
  parser_.Reset();
}

}  // namespace randen
