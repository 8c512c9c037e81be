#include "server/http/connect_protocol.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/requests/error_detail.h"
#include "core/status_macros.h"
#include "proto/connect/error.pb.h"
#include "server/calls/unary_call.h"
#include "server/http/http_protocol.h"
#include "server/limits/refusal.h"

namespace randen {
namespace {

constexpr std::string_view kPathPrefix = "/randen.v1.RandomService/";
constexpr std::string_view kJson = "application/json", kBinary = "application/proto";

// Connect's HTTP status for each code, from OK to UNAUTHENTICATED.
constexpr int kHttpStatuses[] = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                 400, 409, 400, 501, 500, 503, 500, 401};

const Method* FindMethod(std::string_view path) {
  if (!absl::ConsumePrefix(&path, kPathPrefix)) return nullptr;
  const auto method =
      std::ranges::find(Methods(), path, [](const Method& one) { return one.descriptor->name(); });
  return method == Methods().end() ? nullptr : &*method;
}

absl::Status NoSuchMethod() {
  std::string names;
  for (const Method& method : Methods()) {
    if (method.check != nullptr)
      absl::StrAppend(&names, names.empty() ? "" : ", ", method.descriptor->name());
  }
  return absl::UnimplementedError(
      absl::StrCat("the path must be ", kPathPrefix, " and then one of ", names));
}

absl::Cord ErrorBody(const absl::Status& status) {
  connect_protocol::Error error;
  error.set_code(absl::IsCancelled(status)
                     ? "canceled"
                     : absl::AsciiStrToLower(absl::StatusCodeToString(status.code())));
  error.set_message(status.message());
  if (const std::optional<v1::ErrorDetail> detail = DetailOf(status)) {
    connect_protocol::Error::Detail& entry = *error.add_details();
    entry.set_type(detail->GetTypeName());
    entry.set_value(absl::StripSuffix(
        absl::StripSuffix(absl::Base64Escape(detail->SerializeAsString()), "="), "="));
  }
  return Codec::Json().Serialize(error);
}

class ConnectProtocol final : public HttpProtocol {
 public:
  ConnectProtocol(Resources& resources, Connection& connection, absl::Duration max_age)
      : HttpProtocol(connection, resources.stall_seconds),
        client_(resources, connection),
        life_left_(max_age) {}

 private:
  void OnHead(HttpRequest& request) override {
    method_ = FindMethod(request.path);
    is_json_ = request.content_type == kJson;
    if (request.from_browser) {
      return Reject(403,
                    absl::PermissionDeniedError("randend takes no request that a web page sends"));
    }
    if (method_ == nullptr) return Reject(404, NoSuchMethod());
    if (method_->check == nullptr) {
      return Fail(absl::UnimplementedError(
          "streams take gRPC; over HTTP, ask for slices with offset and count"));
    }
    if (request.method != "POST") {
      return Reject(405, absl::UnimplementedError("the method must be POST"), "Allow: POST\r\n");
    }
    if (!is_json_ && request.content_type != kBinary) {
      return Reject(415,
                    absl::InvalidArgumentError(absl::StrCat("Content-Type must be ", kJson,
                                                            " (curl --json) or ", kBinary)),
                    absl::StrCat("Accept-Post: ", kJson, ", ", kBinary, "\r\n"));
    }
    if (const absl::Status status = CheckHead(request); !status.ok()) return Fail(status);
    client_.SetUploading(true);
    const uint64_t memory = MemoryOf(request.body_bytes.value_or(0));
    if (requests().Resize(memory_, client_.share(), memory)) return ReadBody();
    client_.WaitFor(requests(), memory, [this](Budget::Lease lease) {
      if (closed()) return;
      memory_ = std::move(lease);
      memory_ != nullptr ? ReadBody() : Fail(client_.Refuse(requests()));
    });
  }

  absl::Status CheckHead(const HttpRequest& request) {
    RANDEN_RETURN_IF_ERROR(client_.Admit());
    if (!request.content_encoding.empty() && request.content_encoding != "identity") {
      return absl::UnimplementedError("randend takes no compressed requests; turn gzip off");
    }
    timeout_ms_ = 0;
    if (!request.timeout.empty() &&
        (request.timeout.size() > 10 || !absl::SimpleAtoi(request.timeout, &timeout_ms_))) {
      return absl::InvalidArgumentError("Connect-Timeout-Ms must be a number of up to 10 digits");
    }
    return CheckSize(request.body_bytes.value_or(0));
  }

  absl::Status CheckSize(uint64_t bytes) const {
    const Resources& resources = client_.resources();
    if (bytes <= resources.plan.max_request_bytes) return absl::OkStatus();
    resources.transport_refusals->Increment();
    return TooLargeError(bytes, resources.plan.max_request_bytes);
  }

  // The margin is the overhead of a Cord's pieces.
  static uint64_t MemoryOf(uint64_t bytes) {
    return bytes <= kFreeRequestBytes ? 0 : bytes + bytes / 32;
  }

  void OnChunk(uint64_t bytes) override {
    if (const absl::Status size = CheckSize(bytes); !size.ok()) return Fail(size);
    if (!requests().Resize(memory_, client_.share(), MemoryOf(bytes)))
      Fail(client_.Refuse(requests()));
  }

  void OnRequest(HttpRequest& request) override {
    call_ = NewCall(std::move(request.body));
    if (const std::optional<absl::Status> status = call_->AnswerIfSmall()) return Answer(*status);
    if (timeout_ms_ != 0) {
      const std::chrono::milliseconds timeout(std::min<uint64_t>(timeout_ms_, INT32_MAX));
      timer_ = connection_.loop().PostAfter(timeout, client_.share(), [this, call = call_] {
        if (call == call_ && timer_) Abandon();
      });
    }
    call_->Run([this, call = call_.get()](const absl::Status& status) {
      if (call != call_.get()) return;
      CancelTimer();
      Answer(status);
    });
  }

  // Answers a call that has passed its deadline. The call stays in its queue until its turn, so the
  // connection is ended, or a client could pile such calls up.
  void Abandon() {
    timer_.reset();
    std::exchange(call_, nullptr)->Cancel(absl::StatusCode::kDeadlineExceeded);
    Drain();
    Answer(absl::DeadlineExceededError("the call took longer than Connect-Timeout-Ms"));
  }

  void CancelTimer() {
    if (timer_) connection_.loop().Cancel(*std::exchange(timer_, std::nullopt));
  }

  std::shared_ptr<UnaryCall> NewCall(absl::Cord request) {
    return std::make_shared<UnaryCall>(Call::Arrival{
        client_, *method_, is_json_ ? Codec::Json() : Codec::Binary(), std::move(request)});
  }

  void Answer(const absl::Status& status) {
    client_.SetUploading(false);
    memory_.reset();
    if (closed()) return;
    if (!status.ok()) return Reject(kHttpStatuses[status.raw_code()], status);
    Reply(200, is_json_ ? kJson : kBinary, call_->reply());
  }

  // Ends a call before its request is whole, and counts it.
  void Fail(const absl::Status& status) {
    NewCall({})->Conclude(status);
    Answer(status);
  }

  void Reject(int http_status, const absl::Status& cause) override {
    Reject(http_status, cause, "");
  }
  void Reject(int http_status, const absl::Status& cause, std::string headers) {
    if (http_status == 408) client_.resources().transport_refusals->Increment();
    if (uint64_t wait = 0; absl::SimpleAtoi(PushbackOf(cause).value_or(""), &wait)) {
      absl::StrAppend(&headers, "Retry-After: ", (wait + 999) / 1000, "\r\n", kPushbackTrailer,
                      ": ", wait, "\r\n");
    }
    Reply(http_status, kJson, ErrorBody(cause), headers);
  }

  void OnReplySent() override { call_.reset(); }

  void Tick() override {
    if (!client_.Tick().ok() || life_left_ < -absl::Minutes(1)) return connection_.Leave("");
    life_left_ -= absl::Seconds(1);
    if (life_left_ <= absl::ZeroDuration()) Drain();
    HttpProtocol::Tick();
  }

  void OnClosed() override {
    HttpProtocol::OnClosed();
    CancelTimer();
    client_.OnClosed();
    memory_.reset();
    if (call_ == nullptr) return;
    using enum absl::StatusCode;
    std::exchange(call_, nullptr)
        ->Cancel(connection_.socket().hung_up() ? kCancelled : kUnavailable);
  }

  Budget& requests() const { return client_.resources().memory.requests; }

  Client client_;
  absl::Duration life_left_;
  // The rest is about the request at hand.
  const Method* method_ = nullptr;
  bool is_json_ = false;
  uint64_t timeout_ms_ = 0;
  Budget::Lease memory_;
  std::shared_ptr<UnaryCall> call_;
  std::optional<Loop::Timer> timer_;
};

}  // namespace

std::unique_ptr<Protocol> OpenConnect(Resources& resources, Connection& connection,
                                      absl::Duration max_age) {
  return std::make_unique<ConnectProtocol>(resources, connection, max_age);
}

}  // namespace randen
