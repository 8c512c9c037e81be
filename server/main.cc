#include <signal.h>
#include <sys/stat.h>

#include <iostream>

#include "absl/log/initialize.h"
#include "core/engine/self_test.h"
#include "core/status_macros.h"
#include "grpcpp/grpcpp.h"
#include "proto/randen/v1/random.grpc.pb.h"
#include "server/config.h"
#include "server/draws/byte_stream.h"
#include "server/http_server.h"

namespace randen {
namespace {

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

class Service final : public v1::RandomService::Service {
 public:
  explicit Service(const Drawer& drawer) : drawer_(drawer) {}

#define RANDEN_UNARY(Name, Call)                                             \
  grpc::Status Name(grpc::ServerContext*, const v1::Name##Request* request, \
                    v1::Name##Response* response) override {                 \
    return ToGrpc(drawer_.Call(*request, *response));                        \
  }
  RANDEN_UNARY(GetBytes, Draw)
  RANDEN_UNARY(Shuffle, Draw)
  RANDEN_UNARY(Sample, Draw)
  RANDEN_UNARY(GetNumbers, Draw)
  RANDEN_UNARY(GetTokens, Draw)
  RANDEN_UNARY(Permute, Draw)
  RANDEN_UNARY(Assign, Draw)
  RANDEN_UNARY(Batch, Draw)
  RANDEN_UNARY(OpenSession, OpenSession)
  RANDEN_UNARY(GetInfo, GetInfo)

  grpc::Status StreamBytes(grpc::ServerContext*, const v1::StreamBytesRequest* request,
                           grpc::ServerWriter<v1::StreamBytesResponse>* writer) override {
    auto stream = ByteStream::Open(drawer_, *request);
    if (!stream.ok()) return ToGrpc(stream.status());
    while (stream->next_size() > 0) {
      v1::StreamBytesResponse chunk;
      if (const absl::Status status = stream->Next(chunk); !status.ok()) return ToGrpc(status);
      if (!writer->Write(chunk)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

 private:
  const Drawer& drawer_;
};

absl::Status Run(int argc, char** argv) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  RANDEN_ASSIGN_OR_RETURN(const Config config, ParseFlags(argc, argv));
  absl::InitializeLog();
  RANDEN_RETURN_IF_ERROR(SelfTest(*config.kernel));
  if (config.tls) return absl::UnimplementedError("TLS is not supported yet");
  Drawer drawer({.kernel = config.kernel, .sessions = config.sessions});
  if (!config.key_directory.empty()) {
    RANDEN_ASSIGN_OR_RETURN(KeyRing ring, KeyRing::Load(config.key_directory));
    drawer.SetKeys(std::make_shared<const KeyRing>(std::move(ring)));
  }
  Service service(drawer);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.RegisterService(&service).SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  std::vector<SocketLock> locks;
  for (const std::string& path : config.socket_paths) {
    RANDEN_ASSIGN_OR_RETURN(SocketLock lock, SocketLock::Acquire(path));
    locks.push_back(std::move(lock));
    builder.AddListeningPort("unix:" + path, grpc::InsecureServerCredentials());
  }
  for (const TcpAddress& address : config.tcp_addresses) {
    RANDEN_RETURN_IF_ERROR(address.CheckFree());
    builder.AddListeningPort(address.WithPort(address.port()), grpc::InsecureServerCredentials());
  }
  umask(~config.socket_mode & 0777);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::UnavailableError("can't start the gRPC server");
  const auto ok = [] { return "ok\n"; };
  HttpServer http({{"/healthz", ok}, {"/readyz", ok}, {"/metrics", [] { return ""; }}});
  if (config.metrics) {
    RANDEN_RETURN_IF_ERROR(http.Listen(config.metrics->host(), config.metrics->port()).status());
  }
  int received = 0;
  sigwait(&signals, &received);
  server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  return absl::OkStatus();
}

}  // namespace
}  // namespace randen

int main(int argc, char** argv) {
  const absl::Status status = randen::Run(argc, argv);
  if (!status.ok()) std::cerr << "randend: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
