#include "server/grpc/grpc_protocol.h"

#include <sys/un.h>

#include <chrono>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "grpc/event_engine/slice_buffer.h"
#include "grpcpp/resource_quota.h"

namespace randen {
namespace {

using Address = grpc_event_engine::experimental::EventEngine::ResolvedAddress;
using grpc_event_engine::experimental::Slice;

// Each connection may hold one call with a small request, which no budget refuses. It is counted
// only if it lasts, which keeps most calls off the pool's lock.
constexpr uint64_t kOwnMemory = kCallBytes + kFreeRequestBytes;
// A client that leaves this much of the gate's answers unread is not read from either.
constexpr size_t kMostOwnFrames = 4 << 10;
// gRPC announces this limit, and clients then queue their further calls.
constexpr int kMaxCallsPerConnection = 2048;

constexpr std::string_view kWrongProtocol =
    "HTTP/1.1 505 HTTP Version Not Supported\r\n"
    "Content-Type: text/plain\r\n"
    "Connection: close\r\n\r\n"
    "This port of randend speaks gRPC, over HTTP/2. JSON over HTTP/1.1 goes to --listen_http.\n";

// A client's deadline passes a moment before ours, and it then cancels.
bool IsLate(const grpc::CallbackServerContext& call) {
  return call.deadline() < std::chrono::system_clock::now() + std::chrono::milliseconds(50);
}

}  // namespace

// The connection in the form that gRPC takes. Its peer address is the connection's id, so that a
// call can be traced to it.
class GrpcProtocol::GrpcEnd final : public Endpoint {
 public:
  explicit GrpcEnd(GrpcProtocol& protocol)
      : protocol_(protocol.connection_.shared_from_this(), &protocol) {
    sockaddr_un address = {.sun_family = AF_UNIX};
    absl::StrCat(protocol.client_.share().connection)
        .copy(address.sun_path, sizeof address.sun_path);
    address_ = {reinterpret_cast<const sockaddr*>(&address), sizeof address};
  }
  ~GrpcEnd() override { protocol_->connection_.Dismiss(""); }

  bool Read(Callback done, SliceBuffer* buffer, ReadArgs) override {
    protocol_->OnLoop([to = protocol_.get(), buffer, done = std::move(done)]() mutable {
      to->Read(*buffer, std::move(done));
    });
    return false;
  }
  bool Write(Callback done, SliceBuffer* frames, WriteArgs) override {
    protocol_->OnLoop([to = protocol_.get(), frames, done = std::move(done)]() mutable {
      to->Write(*frames, std::move(done));
    });
    return false;
  }
  const Address& GetPeerAddress() const override { return address_; }
  const Address& GetLocalAddress() const override { return address_; }
  std::shared_ptr<TelemetryInfo> GetTelemetryInfo() const override { return nullptr; }

 private:
  const std::shared_ptr<GrpcProtocol> protocol_;
  Address address_;
};

GrpcProtocol::GrpcProtocol(Resources& resources, Connection& connection, const Serve& serve)
    : connection_(connection),
      serve_(serve),
      client_(resources, connection),
      gate_(*this, resources.plan.max_request_bytes) {}

void GrpcProtocol::SetLimits(grpc::ServerBuilder& builder, const MemoryPlan& plan) {
  // The gate keeps to tighter limits than these, which stand behind it.
  builder.SetMaxReceiveMessageSize(plan.max_request_bytes);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(plan.total));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsPerConnection);
  // gRPC inflates a request whole before it looks at its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);

  // The gate relies on these. Probing the bandwidth would widen the windows and the frames.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, http2::kInitialWindow);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, http2::kMaxFrameBytes);
}

std::shared_ptr<GrpcProtocol> GrpcProtocol::Of(const grpc::CallbackServerContext& call,
                                               const Connections& connections) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(call.peer(), "unix:"), &id)) return nullptr;
  std::shared_ptr<Connection> connection = connections.Find(id);
  if (connection == nullptr) return nullptr;
  auto* const protocol = static_cast<GrpcProtocol*>(&connection->protocol());
  return {std::move(connection), protocol};
}

// gRPC forgets the peer of a call that it ends by itself: at its deadline, or for its compression.
absl::StatusCode GrpcProtocol::EndingOfUntraced(const grpc::CallbackServerContext& call) {
  if (IsLate(call)) return absl::StatusCode::kDeadlineExceeded;
  return call.peer().starts_with("unix:") ? absl::StatusCode::kCancelled
                                          : absl::StatusCode::kUnimplemented;
}

void GrpcProtocol::Cancel(const grpc::CallbackServerContext& context, std::shared_ptr<Call> call) {
  using enum absl::StatusCode;
  const bool late = IsLate(context);
  // The gate's header comes after any of that name that the client has sent.
  uint32_t stream = 0;
  for (auto [field, end] = context.client_metadata().equal_range(Gate::kStreamHeader); field != end;
       ++field) {
    if (!absl::SimpleAtoi({field->second.data(), field->second.size()}, &stream)) stream = 0;
  }
  OnLoop([this, call = std::move(call), late, stream] {
    call->Cancel(late ? kDeadlineExceeded
                      : gate_.EndingOf(stream).value_or(dismissed_ ? kUnavailable : kCancelled));
  });
}

void GrpcProtocol::Read(SliceBuffer& buffer, Callback done) {
  buffer.Clear();
  read_buffer_ = &buffer;
  on_read_ = std::move(done);
  if (closed_) return FailCallbacks();
  if (gate_.has_cancels() || !preface_passed_)
    connection_.Post(client_.share(), [this] { Flush(); });
  connection_.Wake();
}

void GrpcProtocol::Write(SliceBuffer& frames, Callback done) {
  on_written_ = std::move(done);
  if (closed_) return FailCallbacks();
  Output slices;
  for (size_t i = 0; i < frames.Count(); ++i) slices.push_back(frames[i].as_string_view());
  written_ = gate_.Send(slices);
  NoteUploads();
  connection_.Wake();
}

bool GrpcProtocol::CanReceive() const {
  return !serving_ ||
         (on_read_ != nullptr && gate_.own_bytes() < kMostOwnFrames && !gate_.must_wait());
}

// gRPC greets at once, so it gets the connection only when the client has turned out to speak it.
size_t GrpcProtocol::ReceivePreface(std::string_view bytes) {
  if (!http2::kPreface.starts_with(bytes.substr(0, http2::kPreface.size()))) {
    OnTransportRefusal();
    connection_.Leave(kWrongProtocol);
    return 0;
  }
  if (bytes.size() < http2::kPreface.size()) return 0;
  serving_ = true;
  serve_(std::make_unique<GrpcEnd>(*this));
  return http2::kPreface.size();
}

size_t GrpcProtocol::Receive(std::string_view bytes) {
  if (!serving_) return ReceivePreface(bytes);
  const auto pass = [this](std::string_view piece) {
    read_buffer_->Append(Slice::FromCopiedString(piece));
  };
  if (!std::exchange(preface_passed_, true)) pass(http2::kPreface);
  const size_t taken = gate_.Receive(bytes, pass);
  NoteUploads();
  if (gate_.violated()) {
    connection_.Leave(Farewell(""));
  } else if (read_buffer_->Length() > 0) {
    std::exchange(on_read_, nullptr)(absl::OkStatus());
  }
  return taken;
}

void GrpcProtocol::Flush() {
  if (on_read_ == nullptr || (preface_passed_ && !gate_.has_cancels())) return;
  Receive("");
  connection_.Wake();
}

Output GrpcProtocol::TakeOutput() {
  on_sent_ = std::exchange(on_written_, nullptr);
  Output output = std::exchange(written_, {});
  if (gate_.own_bytes() > 0) output.push_back(own_frames_ = gate_.TakeOwnFrames());
  return output;
}

void GrpcProtocol::OnSent() {
  std::string().swap(own_frames_);
  if (on_sent_ == nullptr) return;
  gate_.OnSent();
  std::exchange(on_sent_, nullptr)(absl::OkStatus());
}

// A call that has been answered and is no Call, such as a health watch, leaves the client idle.
bool GrpcProtocol::IsActive() const {
  return gate_.has_unanswered_calls() || client_.long_calls > 0 || on_written_ != nullptr;
}

void GrpcProtocol::Tick() {
  if (const absl::Status access = client_.Tick(); !access.ok()) {
    return connection_.Leave(Farewell(access.message()));
  }
  if (!gate_.has_calls()) return own_memory_.reset();
  Resources& resources = client_.resources();
  if (own_memory_ == nullptr)
    own_memory_ = resources.memory.requests.Force(client_.share(), kOwnMemory);
  gate_.Tick(resources.stall_seconds, resources.memory.pool.IsInTheWay(client_.share()),
             client_.stuck());
  Flush();
}

void GrpcProtocol::Drain() {
  draining_ = true;
  gate_.Drain();
  NoteUploads();
}

std::string GrpcProtocol::Farewell(std::string_view reason) {
  dismissed_ = true;
  return gate_.Farewell(reason);
}

void GrpcProtocol::OnClosed() {
  closed_ = true;
  client_.OnClosed();
  memory_.reset();
  own_memory_.reset();
  written_.clear();
  FailCallbacks();
}

void GrpcProtocol::FailCallbacks() {
  for (Callback* callback : {&on_read_, &on_written_, &on_sent_}) {
    if (*callback == nullptr) continue;
    connection_.Post(client_.share(), [done = std::exchange(*callback, nullptr)]() mutable {
      done(absl::UnavailableError("the connection is closed"));
    });
  }
}

bool GrpcProtocol::Hold(uint64_t bytes) {
  if (client_.caller() == nullptr) return bytes <= kOwnMemory;
  return client_.resources().memory.requests.Resize(memory_, client_.share(),
                                                    bytes - std::min(bytes, kOwnMemory));
}

uint64_t GrpcProtocol::Room() const {
  return client_.resources().memory.requests.Room(client_.share());
}

absl::Status GrpcProtocol::RefuseMemory() {
  return client_.Refuse(client_.resources().memory.requests);
}

}  // namespace randen
