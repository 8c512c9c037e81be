#include "server/grpc/service.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "grpcpp/impl/server_callback_handlers.h"
#include "grpcpp/support/proto_buffer_writer.h"
#include "server/calls/stream_call.h"
#include "server/calls/unary_call.h"
#include "server/grpc/grpc_protocol.h"

namespace randen {
namespace {

using grpc::ByteBuffer;
using Context = grpc::CallbackServerContext;
using WriteReactor = grpc::ServerWriteReactor<ByteBuffer>;

std::string_view ViewOf(const grpc::Slice& slice) {
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}

// It takes the request over, which gRPC would keep for as long as the call lasts.
absl::Cord TakeRequest(const ByteBuffer& request) {
  // gRPC keeps fewer bytes than this inside a slice, where they would move with it.
  constexpr size_t kLeastShared = 512;
  absl::Cord bytes;
  std::vector<grpc::Slice> slices;
  if (grpc::Slice only; request.TrySingleSlice(&only).ok()) {
    bytes = ViewOf(only);
  } else if (request.Dump(&slices).ok()) {
    for (const grpc::Slice& slice : slices) {
      slice.size() < kLeastShared
          ? bytes.Append(ViewOf(slice))
          : bytes.Append(absl::MakeCordFromExternal(ViewOf(slice), [slice] {}));
    }
  }
  const_cast<ByteBuffer&>(request).Clear();
  return bytes;
}

ByteBuffer ToBuffer(const absl::Cord& bytes) {
  // gRPC's own choice, 1 MiB, would be allocated and wiped for the few bytes before a large chunk.
  constexpr size_t kBlockBytes = 4 << 10;
  if (bytes.size() <= kBlockBytes) {
    // An ordinary slice would hold a few bytes itself, and its copies are never wiped.
    const grpc::Slice slice(grpc_slice_malloc_large(bytes.size()), grpc::Slice::STEAL_REF);
    auto* next = const_cast<uint8_t*>(slice.begin());
    for (const std::string_view chunk : bytes.Chunks()) next = std::ranges::copy(chunk, next).out;
    return {&slice, 1};
  }
  ByteBuffer buffer;
  CHECK(grpc::ProtoBufferWriter(&buffer, kBlockBytes, bytes.size()).WriteCord(bytes));
  return buffer;
}

// Joins a Call to gRPC, on the call's loop. It deletes itself.
template <class Base, class Kind>
class Reactor : public Base {
 public:
  Reactor(Context& context, std::shared_ptr<GrpcProtocol> protocol)
      : context_(context), protocol_(std::move(protocol)) {}

  // gRPC gives a call no request if it was cancelled before one came, and tells that only later.
  void Start(std::shared_ptr<Kind> call, bool has_request, absl::AnyInvocable<void()> on_success) {
    call_ = std::move(call);
    if (!has_request) {
      unrun_ = absl::InvalidArgumentError("the call has no request message");
      return this->Finish(ToGrpc(unrun_, context_));
    }
    protocol_->OnLoop([this, on_success = std::move(on_success)]() mutable {
      call_->Run([this, on_success = std::move(on_success)](const absl::Status& status) mutable {
        if (status.ok()) on_success();
        this->Finish(ToGrpc(status, context_));
      });
    });
  }

 protected:
  void OnCancel() override { protocol_->Cancel(context_, call_); }

  Context& context_;
  const std::shared_ptr<GrpcProtocol> protocol_;
  std::shared_ptr<Kind> call_;

 private:
  void OnDone() override {
    if (!unrun_.ok())
      protocol_->OnLoop([call = call_, status = unrun_] { call->Conclude(status); });
    delete this;
  }

  absl::Status unrun_;
};

class StreamReactor final : public Reactor<WriteReactor, StreamCall> {
 public:
  using Reactor::Reactor;

  void Send(const absl::Cord& message) {
    message_ = ToBuffer(message);
    StartWrite(&message_);
  }

 private:
  void OnWriteDone(bool ok) override {
    message_.Clear();
    // A failed write may be reported before the cancellation that caused it.
    if (!ok) OnCancel();
    protocol_->OnLoop([call = call_, ok] { call->OnSent(ok); });
  }

  ByteBuffer message_;
};

grpc::ServerUnaryReactor* StartUnary(std::shared_ptr<GrpcProtocol> protocol, const Method& method,
                                     Context& context, const ByteBuffer& request,
                                     ByteBuffer& reply) {
  const bool has_request = request.Valid();
  auto call = std::make_shared<UnaryCall>(
      Call::Arrival{protocol->client(), method, Codec::Binary(), TakeRequest(request)});
  const auto take_reply = [&unary = *call, &reply] { ToBuffer(unary.reply()).Swap(&reply); };
  if (const auto status = has_request ? call->AnswerIfSmall() : std::nullopt) {
    if (status->ok()) take_reply();
    grpc::ServerUnaryReactor* const reactor = context.DefaultReactor();
    reactor->Finish(ToGrpc(*status, context));
    return reactor;
  }
  auto* const reactor =
      new Reactor<grpc::ServerUnaryReactor, UnaryCall>(context, std::move(protocol));
  reactor->Start(std::move(call), has_request, take_reply);
  return reactor;
}

WriteReactor* StartStream(const std::shared_ptr<GrpcProtocol>& protocol, const Method& method,
                          Context& context, const ByteBuffer& request) {
  const bool has_request = request.Valid();
  auto* const reactor = new StreamReactor(context, protocol);
  reactor->Start(
      std::make_shared<StreamCall>(
          Call::Arrival{protocol->client(), method, Codec::Binary(), TakeRequest(request)},
          [reactor](const absl::Cord& message) { reactor->Send(message); }),
      has_request, [] {});
  return reactor;
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status, Context& context) {
  if (status.ok()) return grpc::Status::OK;
  status.ForEachPayload([&](std::string_view name, const absl::Cord& value) {
    context.AddTrailingMetadata(std::string(name), std::string(value));
  });
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

// This is what the generated WithRawCallbackMethod_* classes do, each for one method. gRPC ends a
// call by itself if its handler returns null.
Service::Service(Resources& resources, const Connections& connections) {
  for (const Method& method : Methods()) {
    const auto find = [&](const Context* context) {
      std::shared_ptr<GrpcProtocol> protocol = GrpcProtocol::Of(*context, connections);
      if (protocol == nullptr) {
        resources.counters.OnStart(method.descriptor->index());
        resources.counters.OnFinish(method.descriptor->index(),
                                    GrpcProtocol::EndingOfUntraced(*context), {});
      }
      return protocol;
    };
    const auto unary = [&method, find](Context* context, const ByteBuffer* request,
                                       ByteBuffer* reply) {
      std::shared_ptr<GrpcProtocol> protocol = find(context);
      return protocol ? StartUnary(std::move(protocol), method, *context, *request, *reply)
                      : nullptr;
    };
    const auto stream = [&method, find](Context* context, const ByteBuffer* request) {
      const std::shared_ptr<GrpcProtocol> protocol = find(context);
      return protocol ? StartStream(protocol, method, *context, *request) : nullptr;
    };
    const int index = method.descriptor->index();
    if (method.descriptor->server_streaming()) {
      MarkMethodRawCallback(
          index,
          new grpc::internal::CallbackServerStreamingHandler<ByteBuffer, ByteBuffer>(stream));
    } else {
      MarkMethodRawCallback(
          index, new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(unary));
    }
  }
}

}  // namespace randen
