#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "server/http/request_parser.h"
#include "server/net/connection.h"

namespace randen {

// HTTP/1.1 on one connection. It reads one request at a time, and the next only when the reply has
// been sent, so a client that pipelines takes no more memory or time than one that doesn't.
class HttpProtocol : public Protocol {
 protected:
  HttpProtocol(Connection& connection, int stall_seconds)
      : connection_(connection), stall_seconds_(stall_seconds) {}

  // OnHead must lead to ReadBody or Reply, and OnRequest to Reply, at once or later.
  virtual void OnHead(HttpRequest& request) = 0;
  virtual void OnRequest(HttpRequest& /*request*/) {}
  // Runs as a body in chunks grows. It may call Reply.
  virtual void OnChunk(uint64_t /*body_bytes*/) {}
  // Must call Reply, for a request that is malformed or too slow.
  virtual void Reject(int http_status, const absl::Status& cause) = 0;
  virtual void OnReplySent() {}

  void ReadBody();
  // `headers` are whole lines. If the request has not been read whole, the connection then ends.
  void Reply(int http_status, std::string_view content_type, const absl::Cord& body,
             std::string_view headers = "");

  bool IsActive() const override { return state_ != State::kHead; }
  void Tick() override;
  void Drain() override { draining_ = true; }
  void OnClosed() override;
  bool closed() const { return state_ == State::kClosed; }

  Connection& connection_;

 private:
  enum class State { kHead, kBody, kWorking, kReplying, kClosed };

  bool CanReceive() const override { return state_ == State::kHead || state_ == State::kBody; }
  size_t Receive(std::string_view bytes) override;
  bool HasOutput() const override;
  Output TakeOutput() override;
  void OnSent() override;

  const int stall_seconds_;
  State state_ = State::kHead;
  RequestParser parser_;
  std::string reply_head_;
  absl::Cord reply_body_;
  bool owes_continue_ = false;
  // Whether the connection has taken the first bytes of the next reply, and whether all of it.
  bool version_sent_ = false;
  bool sending_ = false;
  bool draining_ = false;
  bool is_last_reply_ = false;
  // How much of the body had come when the request last made progress, and how long ago that was.
  uint64_t progress_ = 0;
  int slow_seconds_ = 0;
};

}  // namespace randen
