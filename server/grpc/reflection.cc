#include "server/grpc/reflection.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.pb.h"
#include "proto/grpc/health/v1/health.pb.h"
#include "proto/grpc/reflection/v1/reflection.pb.h"
#include "server/grpc/grpc_protocol.h"
#include "server/grpc/service.h"

namespace randen {
namespace {

using google::protobuf::FileDescriptor;
using grpc::reflection::v1::Answer;
using grpc::reflection::v1::Question;

constexpr size_t kMaxQuestionBytes = 4 << 10;
// Above the API's descriptor and a question's echo.
constexpr uint64_t kAnswerBytes = 32 << 10;

Answer AnswerTo(const Question& question) {
  // Each holds one service, and imports no other file.
  const std::array files = {v1::Session::descriptor()->file(),
                            grpc::health::v1::HealthCheckRequest::descriptor()->file()};
  const google::protobuf::DescriptorPool& pool = *files.front()->pool();
  const FileDescriptor* const wanted =
      question.has_file_by_name() ? pool.FindFileByName(question.file_by_name())
                                  : pool.FindFileContainingSymbol(question.file_with_symbol());
  Answer answer;
  *answer.mutable_question() = question;
  if (question.has_services()) {
    for (const FileDescriptor* file : files) {
      answer.mutable_services()->add_services()->set_name(file->service(0)->full_name());
    }
  } else if (question.has_extension_numbers_of()) {
    answer.mutable_extension_numbers()->set_name(question.extension_numbers_of());
  } else if (std::ranges::count(files, wanted) > 0) {
    google::protobuf::FileDescriptorProto descriptor;
    wanted->CopyTo(&descriptor);
    answer.mutable_files()->add_descriptors(descriptor.SerializeAsString());
  } else {
    answer.mutable_error()->set_code(grpc::StatusCode::NOT_FOUND);
    answer.mutable_error()->set_message("not found");
  }
  return answer;
}

absl::StatusOr<grpc::Slice> Respond(grpc::ByteBuffer& request) {
  if (request.Length() > kMaxQuestionBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the request has ", request.Length(),
                                                   " bytes; reflection takes ", kMaxQuestionBytes));
  }
  Question question;
  if (!grpc::SerializationTraits<Question>::Deserialize(&request, &question).ok()) {
    return absl::InvalidArgumentError("the request doesn't parse");
  }
  return grpc::Slice(AnswerTo(question).SerializeAsString());
}

// Answers one question at a time. It deletes itself.
class ReflectionCall final : public grpc::ServerGenericBidiReactor {
 public:
  ReflectionCall(grpc::CallbackServerContext& context, absl::StatusOr<Budget::Lease> memory)
      : context_(context), memory_(std::move(memory)) {
    memory_.ok() ? StartRead(&message_) : Finish(ToGrpc(memory_.status(), context_));
  }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    const absl::StatusOr<grpc::Slice> answer = Respond(message_);
    message_.Clear();
    if (!answer.ok()) return Finish(ToGrpc(answer.status(), context_));
    grpc::ByteBuffer(&*answer, 1).Swap(&message_);
    StartWrite(&message_);
  }

  void OnWriteDone(bool ok) override {
    message_.Clear();
    ok ? StartRead(&message_) : Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override { delete this; }

  grpc::CallbackServerContext& context_;
  const absl::StatusOr<Budget::Lease> memory_;
  grpc::ByteBuffer message_;
};

}  // namespace

grpc::ServerGenericBidiReactor* Reflection::CreateReactor(
    grpc::GenericCallbackServerContext* context) {
  const std::shared_ptr<GrpcProtocol> protocol = GrpcProtocol::Of(*context, connections_);
  if (protocol == nullptr ||
      (context->method() != "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" &&
       context->method() != "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")) {
    return CallbackGenericService::CreateReactor(context);
  }
  Client& client = protocol->client();
  Budget& replies = client.resources().memory.replies;
  Budget::Lease memory = client.caller() ? replies.Take(client.share(), kAnswerBytes) : nullptr;
  if (memory == nullptr) return new ReflectionCall(*context, client.Refuse(replies));
  return new ReflectionCall(*context, std::move(memory));
}

}  // namespace randen
