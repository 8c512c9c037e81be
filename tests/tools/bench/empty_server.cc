// What gRPC costs by itself: a callback server whose replies are ready before it is asked.
// Usage: empty_server ADDRESS
#include <memory>
#include <string>

#include "absl/strings/cord.h"
#include "grpcpp/grpcpp.h"
#include "proto/randen/v1/random.grpc.pb.h"

namespace randen::bench {
namespace {

// Sends the first bytes of one buffer, with no copy.
template <class Request, class Response>
void SetConstant(const Request& request, size_t size, Response& response) {
  static const std::string constant(4 << 20, 'x');
  const v1::Mode seeded = request.session().key_id().empty() ? v1::MODE_SEEDED : v1::MODE_KEYED;
  response.set_mode(request.has_session() ? seeded : v1::MODE_FRESH);
  response.set_data(absl::MakeCordFromExternal(std::string_view(constant).substr(0, size), [] {}));
}

class ConstantStream final : public grpc::ServerWriteReactor<v1::StreamBytesResponse> {
 public:
  explicit ConstantStream(const v1::StreamBytesRequest& request) : left_(request.size()) {
    SetConstant(request, kChunkBytes, chunk_);
    StartWrite(&chunk_);
  }
  void OnWriteDone(bool ok) override {
    left_ -= kChunkBytes;
    ok&& left_ > 0 ? StartWrite(&chunk_) : Finish(grpc::Status::OK);
  }
  void OnDone() override { delete this; }

 private:
  // The daemon's default.
  static constexpr int64_t kChunkBytes = 983'040;

  int64_t left_;
  v1::StreamBytesResponse chunk_;
};

grpc::ServerUnaryReactor* Succeed(grpc::CallbackServerContext& context) {
  grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
  reactor->Finish(grpc::Status::OK);
  return reactor;
}

class EmptyService final : public v1::RandomService::CallbackService {
  grpc::ServerUnaryReactor* GetBytes(grpc::CallbackServerContext* context,
                                     const v1::GetBytesRequest* request,
                                     v1::GetBytesResponse* response) override {
    SetConstant(*request, request->size(), *response);
    return Succeed(*context);
  }

  // `randen bench` tries its draw in a Batch before it starts.
  grpc::ServerUnaryReactor* Batch(grpc::CallbackServerContext* context,
                                  const v1::BatchRequest* request,
                                  v1::BatchResponse* response) override {
    SetConstant(request->draws(0).get_bytes(), 0, *response->add_results()->mutable_get_bytes());
    return Succeed(*context);
  }

  grpc::ServerWriteReactor<v1::StreamBytesResponse>* StreamBytes(
      grpc::CallbackServerContext*, const v1::StreamBytesRequest* request) override {
    return new ConstantStream(*request);
  }
};

}  // namespace
}  // namespace randen::bench

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  randen::bench::EmptyService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(argv[1], grpc::InsecureServerCredentials()).RegisterService(&service);
  builder.BuildAndStart()->Wait();
}
