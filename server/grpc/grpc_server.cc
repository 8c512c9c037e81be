#include "server/grpc/grpc_server.h"

#include <utility>

#include "grpcpp/grpcpp.h"
#include "grpcpp/passive_listener.h"
#include "server/grpc/engine.h"
#include "server/grpc/grpc_protocol.h"
#include "server/grpc/reflection.h"
#include "server/grpc/service.h"

namespace randen {
namespace {

// Past it, a client waits.
constexpr int kMaxCallsPerConnection = 2048;

void SetTransportLimits(grpc::ServerBuilder& builder, const MemoryPlan& plan,
                        absl::Duration max_connection_age) {
  const auto set_time = [&](const char* name, absl::Duration time) {
    builder.AddChannelArgument(name, static_cast<int>(absl::ToInt64Milliseconds(time)));
  };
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
  builder.AddChannelArgument(GRPC_ARG_HTTP2_HPACK_TABLE_SIZE_ENCODER, 0);

  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  set_time(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, absl::Seconds(20));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  set_time(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, absl::Seconds(5));
  if (max_connection_age != absl::InfiniteDuration()) {
    set_time(GRPC_ARG_MAX_CONNECTION_AGE_MS, max_connection_age);
    set_time(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, absl::Minutes(1));
  }
}

}  // namespace

struct GrpcServer::Parts {
  Parts(Resources& resources, const Connections& connections)
      : service(resources, connections), reflection(connections) {}

  Service service;
  Reflection reflection;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::experimental::PassiveListener> listener;
  // If it fails, it destroys the endpoint, which closes the connection.
  const GrpcProtocol::Serve serve = [this](std::unique_ptr<GrpcProtocol::Endpoint> endpoint) {
    listener->AcceptConnectedEndpoint(std::move(endpoint)).IgnoreError();
  };
};

GrpcServer::GrpcServer(Resources& resources, const Connections& connections,
                       const std::vector<Loop*>& loops, absl::Duration max_connection_age)
    : resources_(resources) {
  Engine::Start(loops);
  parts_ = std::make_unique<Parts>(resources, connections);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.RegisterService(&parts_->service).RegisterCallbackGenericService(&parts_->reflection);
  SetTransportLimits(builder, resources.plan, max_connection_age);
  // TLS has been taken off by the time that gRPC reads.
  builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), parts_->listener);
  parts_->server = builder.BuildAndStart();
  SetServing(true);
}

GrpcServer::~GrpcServer() { parts_->server->Shutdown(); }

std::unique_ptr<Protocol> GrpcServer::Open(Connection& connection) {
  return std::make_unique<GrpcProtocol>(resources_, connection, parts_->serve);
}

void GrpcServer::SetServing(bool serving) {
  // gRPC would send every watcher the same status again.
  if (serving_.exchange(serving) == serving) return;
  for (const char* name : {"", v1::RandomService::service_full_name()}) {
    parts_->server->GetHealthCheckService()->SetServingStatus(name, serving);
  }
}

void GrpcServer::SetLeaving() { parts_->server->GetHealthCheckService()->Shutdown(); }

}  // namespace randen
