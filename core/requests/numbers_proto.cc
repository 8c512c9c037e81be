// The table of distributions and the proto use the same names, so reflection joins them.
#include "core/requests/numbers_proto.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/distributions/seeded.h"
#include "core/keys/printable.h"
#include "core/requests/request_checks.h"
#include "core/requests/rpcs.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using google::protobuf::FieldDescriptor;
using Request = v1::GetNumbersRequest;
using ArgumentArray = std::array<Argument, kMaxParameters>;

// A row of the table, with its fields of the request.
struct Binding {
  const Distribution* distribution = nullptr;
  const FieldDescriptor* field = nullptr;
  std::vector<const FieldDescriptor*> parameters;
};

// In the order of the fields' numbers, with gaps.
std::vector<Binding> Bind() {
  std::vector<Binding> bindings;
  for (const Distribution& distribution : Distributions()) {
    const FieldDescriptor* const field = Request::descriptor()->FindFieldByName(distribution.name);
    CHECK(field != nullptr) << distribution.name;
    bindings.resize(std::max<size_t>(bindings.size(), field->number() + 1));
    Binding& binding = bindings[field->number()] = {&distribution, field};
    CHECK_EQ(field->message_type()->field_count(), std::ssize(distribution.parameters));
    for (const Parameter& parameter : distribution.parameters) {
      binding.parameters.push_back(field->message_type()->FindFieldByName(parameter.name));
      CHECK(binding.parameters.back() != nullptr) << parameter.name;
    }
  }
  return bindings;
}

// Such as "a, b or c".
std::string Choices(std::span<const Parameter> all) {
  std::string text;
  for (const Parameter& one : all) {
    absl::StrAppend(&text, text.empty() ? "" : &one == &all.back() ? " or " : ", ", one.name);
  }
  return text;
}

Argument ReadField(const google::protobuf::Message& message,
                   const google::protobuf::Reflection& reflection, const FieldDescriptor* field) {
  if (field->is_repeated()) {
// GetRepeatedField is deprecated, but its replacement takes a virtual call for each entry.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return std::span<const double>(reflection.GetRepeatedField<double>(message, field));
#pragma GCC diagnostic pop
  }
  if (!reflection.HasField(message, field)) return {};
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    return reflection.GetInt64(message, field);
  }
  return reflection.GetDouble(message, field);
}

absl::Status ReadColumns(const Request& request, const Distribution& distribution, uint64_t total,
                         uint64_t skip, uint64_t count, ArgumentArray& arguments) {
  const auto parameters = distribution.parameters;
  for (int i = 0; i < request.each_size(); ++i) {
    const Request::Column& column = request.each(i);
    const auto refuse = [&](const auto&... why) {
      return absl::InvalidArgumentError(absl::StrCat("each[", i, "]", why...));
    };
    RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(column, "each"));
    const auto parameter = std::ranges::find(parameters, column.parameter(), &Parameter::name);
    if (parameter == parameters.end()) {
      return refuse(".parameter is \"", Printable(column.parameter()).substr(0, 64), "\"; for ",
                    distribution.name, " it must be ", Choices(parameters));
    }
    const auto refuse_column = [&](const auto&... why) {
      return refuse(" is for ", distribution.name, ".", parameter->name, why...);
    };
    if (parameter->type == Parameter::Type::kVector) {
      return refuse_column(", which is a list, and so the same for all values");
    }
    Argument& argument = arguments[parameter - parameters.begin()];
    if (!std::holds_alternative<std::monostate>(argument)) {
      return refuse_column(", which is already given");
    }
    const bool real = parameter->type == Parameter::Type::kReal;
    if (real ? !column.integers().empty() : !column.reals().empty()) {
      return refuse_column(", which takes ", real ? "reals, not integers" : "integers, not reals");
    }
    if (const uint64_t size = column.reals_size() + column.integers_size(); size != total) {
      return refuse_column(" and has ", size, " entries; it must have one for each value, and ",
                           CountUnits(request) > 0 ? "the number of units" : "count", " is ",
                           total);
    }
    argument = real ? Argument(std::span<const double>(column.reals()).subspan(skip, count))
                    : Argument(std::span<const int64_t>(column.integers()).subspan(skip, count));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Numbers> NumbersFromProto(const Request& request, uint64_t total, uint64_t skip,
                                         uint64_t count) {
  if (request.distribution_case() == Request::DISTRIBUTION_NOT_SET) {
    return CheckPresent(false, "a distribution (integer, normal and so on)");
  }
  static const auto* const bindings = new std::vector<Binding>(Bind());
  const auto& [distribution, field, parameters] = bindings->at(request.distribution_case());
  const auto& message = Request::GetReflection()->GetMessage(request, field);
  const auto& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    return UnknownFieldError(unknown, distribution->name);
  }
  ArgumentArray arguments;
  for (size_t i = 0; i < parameters.size(); ++i) {
    arguments[i] = ReadField(message, reflection, parameters[i]);
  }
  RANDEN_RETURN_IF_ERROR(ReadColumns(request, *distribution, total, skip, count, arguments));
  const Distribution& form = CountUnits(request) > 0 ? SeededForm(*distribution) : *distribution;
  return Numbers::Of(form, std::span(arguments).first(parameters.size()), count);
}

}  // namespace randen
