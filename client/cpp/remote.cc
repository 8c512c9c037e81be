// The transport to a daemon: gRPC with deadlines, retries and streams that resume.
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/client.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "client/cpp/retries.h"
#include "core/requests/error_detail.h"
#include "proto/randen/v1/random.grpc.pb.h"

namespace randen {
namespace {

using Stub = v1::RandomService::Stub;

// Every daemon takes a request of this size, so smaller ones need no GetInfo.
constexpr uint64_t kSafeRequestBytes = 1 << 20;
// Up to this many values, a call with one reply is tried first, as it costs less than StreamDraw.
constexpr uint64_t kFewValues = 65536;

#define RANDEN_DEFINE_INVOKE(Name, field)                                                    \
  grpc::Status Invoke(Stub& stub, grpc::ClientContext& context, const v1::Name##Request& in, \
                      v1::Name##Response& out) {                                             \
    return stub.Name(&context, in, &out);                                                    \
  }
RANDEN_UNARY_RPCS(RANDEN_DEFINE_INVOKE)

absl::Status WithDetail(absl::Status status, const grpc::ClientContext& context) {
  if (status.ok()) return status;
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto found = trailers.find(kErrorDetailTrailer); found != trailers.end()) {
    const std::string_view detail(found->second.data(), found->second.size());
    status.SetPayload(kErrorDetailTrailer, absl::Cord(detail));
  }
  return status;
}

class RemoteTransport final : public Transport {
 public:
  RemoteTransport(std::string_view address, const std::shared_ptr<grpc::Channel>& channel,
                  const ConnectOptions& options, bool retries = true)
      : address_(address),
        channel_(channel),
        stub_(v1::RandomService::NewStub(channel)),
        timeout_(options.timeout),
        retries_(retries),
        expect_server_(options.wait_for_server) {}

  bool forked() const { return getpid() != process_; }

  absl::Status Read(const AnyRequest& any, PieceSink sink) const override {
    if (ValuesAskedBy(any) <= kFewValues) {
      AnyResult result;
      const absl::Status status = VisitRequest(
          any, [&](const auto& request) { return Unary(request, ResponseIn(result, request)); });
      if (status.ok()) return sink(result);
      if (DetailOf(status).value_or(v1::ErrorDetail()).passed_limit().empty()) return status;
    }
    return Stream(any, sink);
  }

  absl::Status Call(const v1::BatchRequest& in, v1::BatchResponse& out) const override {
    return Unary(in, out);
  }
  absl::Status Call(const v1::OpenSessionRequest& in, v1::OpenSessionResponse& out) const override {
    return Unary(in, out);
  }
  absl::Status Call(const v1::GetInfoRequest& in, v1::GetInfoResponse& out) const override {
    return Unary(in, out);
  }

  absl::Status CheckHealth() const override {
    RANDEN_RETURN_IF_ERROR(CheckNotForked());
    // On the wire these are grpc.health.v1's messages, for which gRPC ships no headers.
    grpc::TemplatedGenericStub<google::protobuf::Empty, google::protobuf::Int32Value> stub(
        channel_);
    constexpr int kServing = 1;
    google::protobuf::Int32Value health;
    SteppedCall call(timeout_);
    const auto reader =
        stub.PrepareUnaryCall(&call.context, "/grpc.health.v1.Health/Check", {}, &call.queue);
    reader->StartCall();
    reader->Finish(&health, &call.status, &call);
    RANDEN_RETURN_IF_ERROR(Convert(call.WaitForStatus()));
    if (health.value() == kServing) return absl::OkStatus();
    return absl::UnavailableError(absl::StrCat("server ", address_, " is NOT_SERVING"));
  }

  std::shared_ptr<const Transport> WithoutRetries(absl::Duration timeout) const override {
    if (forked()) return nullptr;
    return std::make_shared<RemoteTransport>(
        address_, channel_, ConnectOptions{.timeout = std::min(timeout, timeout_)}, false);
  }

 private:
  absl::Status CheckNotForked() const {
    if (!forked()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "this client connected before a fork, and gRPC can't be used across one: fork first, or "
        "use Client::InProcess");
  }

  // Any call may be repeated: a session gives the same result, and nobody saw a lost fresh one.
  // A shutdown, or a connection that breaks in a call, shows as CANCELLED, INTERNAL or UNKNOWN.
  bool ShouldRetry(const grpc::Status& status) const {
    if (!retries_) return false;
    const grpc::StatusCode code = status.error_code();
    if (code == grpc::UNAVAILABLE) return expect_server_;
    expect_server_ = true;
    return code == grpc::RESOURCE_EXHAUSTED || code == grpc::CANCELLED || code == grpc::INTERNAL ||
           code == grpc::UNKNOWN;
  }

  absl::Status Convert(const grpc::Status& status) const {
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    const std::string& cause = status.error_message();
    if (code == absl::StatusCode::kUnimplemented ||
        absl::StrContains(cause, "unknown to this release")) {
      return {code,
              absl::StrCat("server ", address_,
                           " is older than this client, or is not randend: upgrade the daemon",
                           cause.empty() ? "" : "; it says: ", cause)};
    }
    // A refusal reads the same as it does in-process.
    if (status.ok() || code == absl::StatusCode::kInvalidArgument) return {code, cause};
    return {code, absl::StrCat("server ", address_, ": ", cause)};
  }

  // gRPC's own refusal of a request that is too large would look like overload.
  absl::Status CheckRequestSize(uint64_t bytes) const {
    if (bytes <= kSafeRequestBytes) return absl::OkStatus();
    if (bytes > max_request_bytes_) {
      v1::GetInfoResponse info;
      RANDEN_RETURN_IF_ERROR(Call(v1::GetInfoRequest(), info));
      max_request_bytes_ = info.limits().max_request_bytes();
    }
    if (bytes <= max_request_bytes_) return absl::OkStatus();
    return PassedLimitError(
        absl::StrCat("the request has ", bytes, " bytes; the limit is ", max_request_bytes_.load(),
                     ": give the daemon more --memory, or draw in-process"),
        "max_request_bytes");
  }

  template <class Request, class Response>
  absl::Status Unary(const Request& request, Response& response) const {
    RANDEN_RETURN_IF_ERROR(CheckNotForked());
    RANDEN_RETURN_IF_ERROR(CheckRequestSize(request.ByteSizeLong()));
    for (Backoff backoff(timeout_);; response.Clear()) {
      grpc::ClientContext context;
      context.set_deadline(absl::ToChronoTime(backoff.deadline()));
      const grpc::Status status = Invoke(*stub_, context, request, response);
      if (!ShouldRetry(status) || !backoff.Sleep(context))
        return WithDetail(Convert(status), context);
    }
  }

  // The request for the values after the first `done`, or for as many as one request can ask for.
  absl::StatusOr<v1::StreamDrawRequest> NextPart(const AnyRequest& any, uint64_t done) const {
    uint64_t count = ValuesAskedBy(any) - done;
    if (HasInputForEach(any)) count = std::min(count, kFewValues);
    for (v1::StreamDrawRequest part;; count /= 2) {
      RANDEN_ASSIGN_OR_RETURN(*part.mutable_draw(), PartOf(any, done, count));
      if (HasInputForEach(any) && count > 1 && part.ByteSizeLong() > kSafeRequestBytes) continue;
      RANDEN_RETURN_IF_ERROR(CheckRequestSize(part.ByteSizeLong()));
      return part;
    }
  }

  absl::Status Stream(const AnyRequest& any, PieceSink sink) const {
    RANDEN_RETURN_IF_ERROR(CheckNotForked());
    const uint64_t total = ValuesAskedBy(any);
    uint64_t done = 0;
    for (Backoff backoff(timeout_);;) {
      RANDEN_ASSIGN_OR_RETURN(const v1::StreamDrawRequest part, NextPart(any, done));
      const uint64_t before = done;
      SteppedCall call(timeout_);
      RANDEN_ASSIGN_OR_RETURN(const grpc::Status status,
                              StreamOnce(call, part, [&](AnyResult& piece) {
                                done += ValuesIn(any, piece);
                                return sink(piece);
                              }));
      if (done > before) backoff = Backoff(timeout_);
      if (status.ok())
        RANDEN_RETURN_IF_ERROR(CheckReplySize(done - before, ValuesAskedBy(part.draw())));
      if (done == total && (status.ok() || done > before)) return absl::OkStatus();
      if (status.ok()) continue;
      if (status.error_code() == grpc::INVALID_ARGUMENT && before > 0) {
        return absl::InvalidArgumentError(
            absl::StrCat("counting from value ", before, ": ", status.error_message()));
      }
      if (!ShouldRetry(status) || !backoff.Sleep(call.context)) return Convert(status);
      if (done > 0 && IsFreshOrder(any)) {
        return absl::AbortedError(
            absl::StrCat("a fresh order broke off after ", done,
                         " values, and can only start again: ", status.error_message()));
      }
    }
  }

  // Returns how the RPC ended, or the sink's error.
  absl::StatusOr<grpc::Status> StreamOnce(SteppedCall& call, const v1::StreamDrawRequest& request,
                                          PieceSink sink) const {
    const auto reader = stub_->AsyncStreamDraw(&call.context, request, &call.queue, &call);
    absl::Status taken;
    for (bool open = call.Wait(); open && taken.ok();) {
      v1::StreamDrawResponse piece;
      reader->Read(&piece, &call);
      open = call.Wait();
      if (!open) break;
      expect_server_ = true;
      taken = sink(*piece.mutable_result());
    }
    if (!taken.ok()) call.context.TryCancel();
    reader->Finish(&call.status, &call);
    grpc::Status status = call.WaitForStatus();
    RANDEN_RETURN_IF_ERROR(taken);
    return status;
  }

  const std::string address_;
  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<Stub> stub_;
  const absl::Duration timeout_;
  const bool retries_;
  const pid_t process_ = getpid();
  mutable std::atomic<bool> expect_server_;
  // From GetInfo, once it was needed.
  mutable std::atomic<uint64_t> max_request_bytes_ = 0;
};

}  // namespace

absl::StatusOr<Client> Client::Connect(std::string_view address, const ConnectOptions& options) {
  RANDEN_ASSIGN_OR_RETURN(const auto channel, OpenChannel(address, options));
  // In a forked child, closing the channel would wait for threads that aren't there.
  const auto close = [](const RemoteTransport* transport) {
    if (!transport->forked()) delete transport;
  };
  return Client({new RemoteTransport(address, channel, options), close});
}

}  // namespace randen
