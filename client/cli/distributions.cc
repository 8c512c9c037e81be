#include "client/cli/distributions.h"

#include <algorithm>
#include <span>
#include <variant>

#include "absl/base/no_destructor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/distributions/table.h"
#include "google/protobuf/descriptor.pb.h"
#include "proto/randen/v1/random.pb.h"

namespace randen::cli {
namespace {

using google::protobuf::DescriptorProto;
using google::protobuf::FileDescriptorProto;
using google::protobuf::FileDescriptorSet;

// The descriptor in the generated code has no comments.
constexpr unsigned char kCommentedDescriptor[] = {
#include "client/cli/commented_descriptor.inc"
};

// `path` leads from the file to a declaration, by field numbers and positions.
std::string CommentAt(std::span<const int> path) {
  static const absl::NoDestructor<FileDescriptorSet> files([] {
    FileDescriptorSet parsed;
    static_cast<void>(parsed.ParseFromArray(kCommentedDescriptor, sizeof kCommentedDescriptor));
    return parsed;
  }());
  for (const auto& location : files->file(0).source_code_info().location()) {
    if (!std::ranges::equal(location.path(), path)) continue;
    std::string comment = absl::StrReplaceAll(location.leading_comments(), {{"`", ""}});
    absl::RemoveExtraAsciiWhitespace(&comment);
    return comment;
  }
  return {};
}

std::vector<int> PathOf(const google::protobuf::Descriptor& message) {
  if (message.containing_type() == nullptr) {
    return {FileDescriptorProto::kMessageTypeFieldNumber, message.index()};
  }
  std::vector<int> path = PathOf(*message.containing_type());
  path.insert(path.end(), {DescriptorProto::kNestedTypeFieldNumber, message.index()});
  return path;
}

std::string CommentOf(const ProtoField& parameter) {
  std::vector<int> path = PathOf(*parameter.containing_type());
  path.insert(path.end(), {DescriptorProto::kFieldFieldNumber, parameter.index()});
  return CommentAt(path);
}

template <class Parent>
std::vector<const ProtoField*> FieldsOf(const Parent& parent) {
  std::vector<const ProtoField*> fields(parent.field_count());
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = parent.field(i);
  return fields;
}

std::vector<const ProtoField*> AllDistributions() {
  return FieldsOf(*v1::GetNumbersRequest::descriptor()->FindOneofByName("distribution"));
}

std::string_view ValueName(const ProtoField& parameter) {
  if (parameter.is_repeated()) return "X,X...";
  return parameter.cpp_type() == ProtoField::CPPTYPE_DOUBLE ? "X" : "N";
}

std::string Synopsis(const ProtoField& distribution) {
  std::string text;
  for (const ProtoField* parameter : ParametersOf(distribution)) {
    const std::string option = absl::StrCat("--", parameter->name(), " ", ValueName(*parameter));
    absl::StrAppend(&text, " ", IsRequired(distribution, *parameter) ? option : "[" + option + "]");
  }
  return text;
}

// Returns `head`, and then the words of `text` in lines that start at `indent`.
std::string Wrapped(std::string_view head, size_t indent, std::string_view text) {
  constexpr size_t kWidth = 90;
  std::string done, line = absl::StrFormat("%-*s", indent - 1, head);
  for (const std::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (line.size() + word.size() >= kWidth) {
      absl::StrAppend(&done, line, "\n");
      line.assign(indent - 1, ' ');
    }
    absl::StrAppend(&line, " ", word);
  }
  return absl::StrCat(done, absl::StripTrailingAsciiWhitespace(line), "\n");
}

}  // namespace

absl::StatusOr<const ProtoField*> DistributionNamed(std::string_view name) {
  std::vector<std::string_view> names;
  for (const ProtoField* distribution : AllDistributions()) {
    if (distribution->name() == absl::StrReplaceAll(name, {{"-", "_"}})) return distribution;
    names.push_back(distribution->name());
  }
  return UsageError(
      absl::StrCat("DIST is ", Quote(name), "; it must be one of: ", absl::StrJoin(names, ", ")));
}

std::vector<const ProtoField*> ParametersOf(const ProtoField& distribution) {
  return FieldsOf(*distribution.message_type());
}

bool IsRequired(const ProtoField& distribution, const ProtoField& parameter) {
  const auto parameters = FindDistribution(distribution.name())->parameters;
  return std::holds_alternative<std::monostate>(
      std::ranges::find(parameters, parameter.name(), &Parameter::name)->fallback);
}

std::vector<Option> ParameterOptions() {
  std::vector<Option> options;
  for (const ProtoField* distribution : AllDistributions()) {
    for (const ProtoField* parameter : ParametersOf(*distribution)) {
      const std::string_view name = parameter->name();
      if (std::ranges::find(options, name, &Option::name) != options.end()) continue;
      options.push_back({.name = name, .value = "X"});
    }
  }
  return options;
}

std::string DistributionHelp(std::string_view name) {
  const absl::StatusOr<const ProtoField*> found = DistributionNamed(name);
  if (!found.ok()) {
    std::string text = "Distributions; `randen numbers DIST --help` describes one:\n";
    for (const ProtoField* distribution : AllDistributions()) {
      absl::StrAppendFormat(&text, "  %-20s%s\n", distribution->name(), Synopsis(*distribution));
    }
    return text;
  }
  const ProtoField& distribution = **found;
  std::string text = Wrapped(absl::StrCat(distribution.name(), ":"), 3,
                             CommentAt(PathOf(*distribution.message_type())));
  for (const ProtoField* parameter : ParametersOf(distribution)) {
    text += Wrapped(absl::StrCat("      --", parameter->name(), " ", ValueName(*parameter)), 28,
                    CommentOf(*parameter));
  }
  return text;
}

}  // namespace randen::cli
