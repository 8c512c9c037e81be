// Sends frames through the gate to the real gRPC, and checks that the two agree on which calls are
// open and on how large their requests are.
#include <fuzzer/FuzzedDataProvider.h>

#include <map>
#include <memory>
#include <string>

#include "absl/log/check.h"
#include "absl/log/globals.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/generic/callback_generic_service.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/passive_listener.h"
#include "server/grpc/engine.h"
#include "server/grpc/grpc_protocol.h"
#include "server/testing.h"

namespace randen {
namespace {

using http2::Field;
using http2::Frame;
using http2::Type;

// The calls that gRPC has open, by stream, with the bytes of the messages that it has handed over.
std::map<uint32_t, uint64_t> open_in_grpc;

// Reads every message. By its method, it then goes on, answers, or ends the call.
class Observed final : public grpc::ServerGenericBidiReactor {
 public:
  explicit Observed(grpc::GenericCallbackServerContext& context) : method_(context.method()) {
    for (const auto& [name, value] : context.client_metadata()) {
      if (name == Gate::kStreamHeader && !absl::SimpleAtoi({value.data(), value.size()}, &stream_))
        stream_ = 0;
    }
    // Malformed fields can swallow the gate's header, and the call then has no name here.
    if (stream_ != 0) CHECK(open_in_grpc.emplace(stream_, 0).second) << stream_ << " opened twice";
    StartRead(&message_);
  }

 private:
  void OnReadDone(bool ok) override {
    if (!ok || ended_) return;
    if (stream_ != 0) open_in_grpc[stream_] += 5 + message_.Length();
    if (method_ == "/end") return End();
    if (method_ == "/answer" && !std::exchange(answered_, true)) StartSendInitialMetadata();
    StartRead(&message_);
  }
  void OnCancel() override { End(); }
  void OnDone() override { delete this; }

  void End() {
    if (std::exchange(ended_, true)) return;
    open_in_grpc.erase(stream_);
    Finish(grpc::Status::OK);
  }

  const std::string method_;
  uint32_t stream_ = 0;
  grpc::ByteBuffer message_;
  bool answered_ = false;
  bool ended_ = false;
};

struct Rig : grpc::CallbackGenericService {
  Rig() {
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
    Engine::Start({server.loop.get()});
    grpc::ServerBuilder builder;
    builder.RegisterCallbackGenericService(this);
    GrpcProtocol::SetLimits(builder, server.resources.plan);
    builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), listener);
    grpc_server = builder.BuildAndStart();
  }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new Observed(*context);
  }

  TestServer server;
  std::unique_ptr<grpc::experimental::PassiveListener> listener;
  std::unique_ptr<grpc::Server> grpc_server;
  std::weak_ptr<GrpcProtocol> protocol;
  const GrpcProtocol::Serve serve = [this](std::unique_ptr<GrpcProtocol::Endpoint> endpoint) {
    CHECK_OK(listener->AcceptConnectedEndpoint(std::move(endpoint)));
  };
  const Port port = {
      .path = "socket", .open = [this](Connection& connection) {
        auto opened = std::make_unique<GrpcProtocol>(server.resources, connection, serve);
        protocol = std::shared_ptr<GrpcProtocol>(connection.shared_from_this(), opened.get());
        return opened;
      }};
};

// One client's input. Most frames are well formed, so that a connection lasts.
class Script {
 public:
  explicit Script(FuzzedDataProvider& input) : input_(input) {}

  std::string NextFrame() {
    const uint8_t flags = input_.ConsumeIntegral<uint8_t>();
    switch (input_.ConsumeIntegralInRange(0, 7)) {
      case 0:
      case 1:
        return Call(flags & http2::kEndStream);
      case 2:
        return Data(flags & http2::kEndStream, Prefix());
      case 3:
        return Data(flags & http2::kEndStream,
                    std::string(input_.ConsumeIntegralInRange(0, 16'384), 0));
      case 4:
        return http2::Reset(AnyStream(), http2::Error::kCancel);
      case 5:
        return Frame(Type::kPing, http2::kAck, 0, "reading?");
      default:
        only_plain_calls = false;
        return Frame(static_cast<Type>(input_.ConsumeIntegralInRange(0, 10)), flags,
                     input_.ConsumeIntegralInRange<uint32_t>(0, next_stream + 2),
                     input_.ConsumeRandomLengthString(40));
    }
  }

  uint32_t next_stream = 1;
  bool only_plain_calls = true;
  // The sum of each stream's DATA frames.
  std::map<uint32_t, uint64_t> sent;

 private:
  std::string Call(uint8_t flags) {
    const std::string fields =
        absl::StrCat(Field(":method", "POST"), Field(":scheme", "http"), Field(":authority", "a"),
                     Field("te", "trailers"),
                     Field(":path", input_.PickValueInArray({"/read", "/answer", "/end"})),
                     Field("content-type", "application/grpc"));
    const uint32_t stream = std::exchange(next_stream, next_stream + 2);
    if (input_.ConsumeBool())
      return Frame(Type::kHeaders, flags | http2::kEndHeaders, stream, fields);
    return Frame(Type::kHeaders, flags, stream, fields.substr(0, 20)) +
           Frame(Type::kContinuation, http2::kEndHeaders, stream, fields.substr(20));
  }

  std::string Data(uint8_t flags, const std::string& payload) {
    const uint32_t stream = AnyStream();
    sent[stream] += payload.size();
    return Frame(Type::kData, flags, stream, payload);
  }

  std::string Prefix() {
    const uint32_t size = input_.PickValueInArray({0, 3, 16'384, 70'000, 8 << 20, (8 << 20) + 1});
    const std::string prefix = {static_cast<char>(input_.ConsumeIntegral<uint8_t>() / 250), 0,
                                static_cast<char>(size >> 16), static_cast<char>(size >> 8),
                                static_cast<char>(size)};
    return prefix.substr(0, input_.ConsumeBool() ? 5 : input_.ConsumeIntegralInRange(0, 5));
  }

  uint32_t AnyStream() {
    return input_.ConsumeIntegralInRange<uint32_t>(0, std::max(next_stream / 2, 1U) - 1) * 2 + 1;
  }

  FuzzedDataProvider& input_;
};

void CheckAgreement(const Gate& gate, Script& script, uint64_t held) {
  uint64_t bytes_in_grpc = 0;
  for (const auto& [stream, handed_over] : open_in_grpc) {
    const std::optional<uint64_t> counted = gate.RequestBytesOf(stream);
    CHECK(counted) << "only gRPC has " << stream << " open";
    CHECK_GE(*counted, handed_over);
    if (script.only_plain_calls) CHECK_EQ(*counted, script.sent[stream]);
    bytes_in_grpc += kCallBytes + *counted;
  }
  CHECK_LE(bytes_in_grpc, held + kCallBytes + kFreeRequestBytes);
  for (uint32_t stream = 1; script.only_plain_calls && stream < script.next_stream; stream += 2) {
    CHECK_EQ(gate.RequestBytesOf(stream).has_value(), open_in_grpc.contains(stream)) << stream;
  }
}

void Run(FuzzedDataProvider& input) {
  static Rig& rig = *new Rig;
  TestServer& server = rig.server;
  Memory& memory = server.resources.memory;
  Descriptor client = server.Connect(rig.port);
  server.Send(client, absl::StrCat(http2::kPreface, Frame(Type::kSettings, 0, 0, "")));
  server.Send(client, Frame(Type::kSettings, http2::kAck, 0, ""));
  const uint64_t free = input.PickValueInArray<uint64_t>({0, 5 * kMiB, 20 * kMiB, 100 * kMiB});
  const Budget::Lease others = memory.connections.Force({}, memory.pool.free() - free);

  Script script(input);
  for (int step = 0; step < 60 && input.remaining_bytes() > 0; ++step) {
    std::string frames = script.NextFrame();
    while (input.ConsumeIntegralInRange(0, 3) == 1) frames += script.NextFrame();
    const size_t cut = input.ConsumeIntegralInRange<size_t>(0, frames.size());
    server.Send(client, frames.substr(0, cut));
    server.Pass(input.ConsumeIntegralInRange(0, 15) == 1 ? 4 : 0);
    server.Send(client, frames.substr(cut));
    if (server.Receive(client).ends_with(TestServer::kClosed)) break;
    // Until the end of a header block, the gate can't tell gRPC of a call that it has ended.
    const Gate& gate = rig.protocol.lock()->gate();
    if (gate.AtFrameBoundary()) CheckAgreement(gate, script, memory.requests.used());
  }
  client = Descriptor();
  server.Pass(2);
  CHECK(open_in_grpc.empty());
  CHECK_EQ(memory.requests.used(), 0U);
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  randen::Run(input);
  return 0;
}
