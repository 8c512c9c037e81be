#include "server/rpc/service.h"

#include <string_view>

#include "absl/log/log.h"
#include "core/requests/rpcs.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/impl/server_callback_handlers.h"

namespace randen {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;

// A few hundred microseconds' worth. Without AES instructions, that is far fewer bytes.
uint64_t InlineWork(const Kernel& kernel) {
  return std::string_view(kernel.name) == "portable" ? 16'000 : 150'000;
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
  return {
      .index = IndexOfMethodTaking(Request::descriptor()),
      .request_prototype = &Request::default_instance(),
      .response_prototype = &Response::default_instance(),
      .check = [](const Message& in) { return Drawer::Check(static_cast<const Request&>(in)); },
      .answer =
          [](const Drawer& drawer, const Message& in, const Plan& plan, Message& out,
             Drawer::Cancelled cancelled, absl::Cord* encoded) {
            return drawer.Answer(static_cast<const Request&>(in), plan, static_cast<Response&>(out),
                                 cancelled, encoded);
          },
  };
}

}  // namespace

Service::Service(Admission& admission, const Connections& connections, Counters& counters,
                 const Kernel& kernel)
    : resources_{admission, connections, counters, InlineWork(kernel)} {
#define RANDEN_ADD(Name, field) AddUnary(MethodOf<v1::Name##Request, v1::Name##Response>());
  RANDEN_UNARY_RPCS(RANDEN_ADD)
  AddStream(IndexOfMethodTaking(v1::StreamBytesRequest::descriptor()), StreamKind::kBytes);
  AddStream(IndexOfMethodTaking(v1::StreamDrawRequest::descriptor()), StreamKind::kDraw);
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

void Service::AddStream(int index, StreamKind kind) {
  MarkMethodRawCallback(
      index, new grpc::internal::CallbackServerStreamingHandler<ByteBuffer, ByteBuffer>(
                 [=, this](grpc::CallbackServerContext* context, const ByteBuffer* request) {
                   return StartStreamCall({resources_, index, *context}, kind, *request);
                 }));
}

}  // namespace randen
