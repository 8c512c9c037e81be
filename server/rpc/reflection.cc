#include "server/rpc/reflection.h"

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/status_macros.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/unknown_field_set.h"
#include "proto/randen/v1/random.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/wire.h"

namespace randen {
namespace {

// gRPC installs no header for the protocol's messages, and these few fields are all that we need.
using google::protobuf::FileDescriptor;
using google::protobuf::UnknownField;
using Fields = google::protobuf::UnknownFieldSet;

enum Question { kFileByName = 3, kFileWithSymbol = 4, kExtensionNumbers = 6, kServices = 7 };
enum Answer { kEcho = 2, kFiles = 4, kNumbers = 5, kServiceList = 6, kError = 7 };

constexpr size_t kMaxQuestionBytes = 4 << 10;
// Above the API's descriptor and a question's echo.
constexpr uint64_t kAnswerBytes = 32 << 10;

std::string Encode(const Fields& fields) {
  std::string bytes;
  static_cast<void>(fields.SerializeToString(&bytes));
  return bytes;
}

// A message with one field of text, bytes or another message. Joined, two are one.
std::string Field(int number, std::string_view value) {
  Fields fields;
  fields.AddLengthDelimited(number, value);
  return Encode(fields);
}

std::string NotFound() {
  Fields error;
  error.AddVarint(1, grpc::StatusCode::NOT_FOUND);
  return Field(kError, Encode(error) + Field(2, "not found"));
}

// The API is one file, which imports no other.
const FileDescriptor& Api() { return *v1::Session::descriptor()->file(); }

std::string Describe(const FileDescriptor* file) {
  if (file != &Api()) return NotFound();
  google::protobuf::FileDescriptorProto proto;
  file->CopyTo(&proto);
  return Field(kFiles, Field(1, proto.SerializeAsString()));
}

std::string AnswerTo(const Fields& question) {
  for (int i = 0; i < question.field_count(); ++i) {
    const UnknownField& field = question.field(i);
    if (field.type() != UnknownField::TYPE_LENGTH_DELIMITED) continue;
    const std::string_view name = field.length_delimited();
    switch (field.number()) {
      case kFileByName:
        return Describe(Api().pool()->FindFileByName(name));
      case kFileWithSymbol:
        return Describe(Api().pool()->FindFileContainingSymbol(name));
      case kExtensionNumbers:
        return Field(kNumbers, Field(1, name));
      case kServices:
        return Field(kServiceList, Field(1, Field(1, Api().service(0)->full_name())));
      default:
        break;
    }
  }
  return NotFound();
}

absl::StatusOr<grpc::Slice> Respond(const grpc::ByteBuffer& request) {
  if (request.Length() > kMaxQuestionBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the request has ", request.Length(),
                                                   " bytes; reflection takes ", kMaxQuestionBytes));
  }
  RANDEN_ASSIGN_OR_RETURN(const grpc::Slice wire, Flatten(request));
  Fields question;
  if (!question.ParseFromArray(wire.begin(), wire.size())) {
    return absl::InvalidArgumentError("the request doesn't parse");
  }
  return grpc::Slice(Field(kEcho, Encode(question)) + AnswerTo(question));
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
  const std::shared_ptr<Connection> connection = connections_.Find(context->peer());
  if (connection == nullptr ||
      (context->method() != "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" &&
       context->method() != "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")) {
    return CallbackGenericService::CreateReactor(context);
  }
  if (const absl::Status admitted = connection->Admit(); !admitted.ok()) {
    return new ReflectionCall(*context, admitted);
  }
  Limit& budget = admission_.reply_memory;
  Budget::Lease memory = budget.Take(connection->share(), kAnswerBytes);
  if (memory == nullptr) return new ReflectionCall(*context, budget.Refuse(*connection->caller()));
  return new ReflectionCall(*context, std::move(memory));
}

}  // namespace randen
