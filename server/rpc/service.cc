#include "server/rpc/service.h"

#include <string_view>
#include <type_traits>

#include "absl/log/log.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/impl/server_callback_handlers.h"
#include "server/rpc/stream_call.h"

namespace randen {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;

// A few hundred microseconds' worth. Without AES instructions, that is far fewer bytes.
uint64_t InlineWork(const Kernel& kernel) {
  return std::string_view(kernel.name) == "portable" ? 4'000 : 150'000;
}

int IndexOfMethodTaking(const google::protobuf::Descriptor* request) {
  const google::protobuf::ServiceDescriptor& service = *request->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    if (service.method(i)->input_type() == request) return i;
  }
  LOG(FATAL) << "no method takes " << request->name();
}

template <class Request, class Response>
UnaryMethod MethodOf() {
  constexpr bool kOpensSession = std::is_same_v<Request, v1::OpenSessionRequest>;
  constexpr bool kGetsInfo = std::is_same_v<Request, v1::GetInfoRequest>;
  return {
      .index = IndexOfMethodTaking(Request::descriptor()),
      .request_prototype = &Request::default_instance(),
      .response_prototype = &Response::default_instance(),
      .estimate = [](const Message& request) -> absl::StatusOr<Cost> {
        if constexpr (kOpensSession || kGetsInfo) {
          return Cost();
        } else {
          return Drawer::Estimate(static_cast<const Request&>(request));
        }
      },
      .answer =
          [](const Drawer& drawer, const Message& in, Message& out, Drawer::Cancelled cancelled) {
            const auto& request = static_cast<const Request&>(in);
            auto& response = static_cast<Response&>(out);
            if constexpr (kOpensSession) {
              return drawer.OpenSession(request, response);
            } else if constexpr (kGetsInfo) {
              return drawer.GetInfo(request, response);
            } else {
              return drawer.DrawEstimated(request, response, cancelled);
            }
          },
  };
}

}  // namespace

Service::Service(const Drawer& drawer, const Kernel& kernel, Counters& counters, int workers)
    : resources_{.drawer = drawer,
                 .counters = counters,
                 .inline_work = InlineWork(kernel),
                 .workers = WorkerPool(workers)} {
  AddUnary(MethodOf<v1::GetBytesRequest, v1::GetBytesResponse>());
  AddUnary(MethodOf<v1::ShuffleRequest, v1::ShuffleResponse>());
  AddUnary(MethodOf<v1::SampleRequest, v1::SampleResponse>());
  AddUnary(MethodOf<v1::GetNumbersRequest, v1::GetNumbersResponse>());
  AddUnary(MethodOf<v1::GetTokensRequest, v1::GetTokensResponse>());
  AddUnary(MethodOf<v1::PermuteRequest, v1::PermuteResponse>());
  AddUnary(MethodOf<v1::AssignRequest, v1::AssignResponse>());
  AddUnary(MethodOf<v1::BatchRequest, v1::BatchResponse>());
  AddUnary(MethodOf<v1::OpenSessionRequest, v1::OpenSessionResponse>());
  AddUnary(MethodOf<v1::GetInfoRequest, v1::GetInfoResponse>());

  const int index = IndexOfMethodTaking(v1::StreamBytesRequest::descriptor());
  MarkMethodRawCallback(index,
                        new grpc::internal::CallbackServerStreamingHandler<ByteBuffer, ByteBuffer>(
                            [this, index](grpc::CallbackServerContext*, const ByteBuffer* request) {
                              return StartStreamCall(resources_, index, *request);
                            }));
}

// This is what the generated WithRawCallbackMethod_* classes do, each for one method.
void Service::AddUnary(const UnaryMethod& method) {
  MarkMethodRawCallback(method.index,
                        new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(
                            [this, method](grpc::CallbackServerContext* context,
                                           const ByteBuffer* request, ByteBuffer* reply) {
                              return StartUnaryCall(resources_, method, *context, *request, *reply);
                            }));
}

}  // namespace randen
