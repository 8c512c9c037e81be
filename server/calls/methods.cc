#include "server/calls/methods.h"

#include <vector>

#include "absl/base/no_destructor.h"
#include "core/requests/rpcs.h"

namespace randen {
namespace {

template <class Request, class Response>
void SetUnary(Method& method) {
  using Message = Method::Message;
  if (method.descriptor->input_type() != Request::descriptor()) return;
  method.request_prototype = &Request::default_instance();
  method.response_prototype = &Response::default_instance();
  method.check = [](const Message& in) { return Drawer::Check(static_cast<const Request&>(in)); };
  method.answer = [](const Drawer& drawer, const Message& in, const Plan& plan, Message& out,
                     Drawer::Cancelled cancelled, absl::Cord* encoded) {
    return drawer.Answer(static_cast<const Request&>(in), plan, static_cast<Response&>(out),
                         cancelled, encoded);
  };
}

std::vector<Method> ListMethods() {
  const google::protobuf::ServiceDescriptor& service =
      *v1::Session::descriptor()->file()->service(0);
  std::vector<Method> methods(service.method_count());
  for (int i = 0; i < service.method_count(); ++i) {
    methods[i].descriptor = service.method(i);
#define RANDEN_SET(Name, field) SetUnary<v1::Name##Request, v1::Name##Response>(methods[i]);
    RANDEN_UNARY_RPCS(RANDEN_SET)
  }
  return methods;
}

}  // namespace

std::span<const Method> Methods() {
  static const absl::NoDestructor<std::vector<Method>> methods(ListMethods());
  return *methods;
}

}  // namespace randen
