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

void SetTimes(grpc::ServerBuilder& builder, absl::Duration max_connection_age) {
  const auto set_time = [&](const char* name, absl::Duration time) {
    builder.AddChannelArgument(name, static_cast<int>(absl::ToInt64Milliseconds(time)));
  };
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
  GrpcProtocol::SetLimits(builder, resources.plan);
  SetTimes(builder, max_connection_age);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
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
