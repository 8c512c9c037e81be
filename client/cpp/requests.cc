#include "client/cpp/requests.h"

#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/sampling/text.h"
#include "core/status_macros.h"

namespace randen {
namespace {

template <class List>
void CopyPart(const List& from, uint64_t skip, uint64_t count, List& to) {
  if (!from.empty()) to.Add(from.begin() + skip, from.begin() + skip + count);
}

// Copies all fields but the `lists`, so that a field that is added to the API is never left behind.
// To copy those too would take time in proportion to the whole request, for every part of it.
template <class Message>
void CopyAllBut(std::initializer_list<int> lists, const Message& from, Message& to) {
  const auto& reflection = *Message::GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(from, &fields);
  google::protobuf::FieldMask mask;
  for (const auto* field : fields) {
    if (std::ranges::count(lists, field->number()) == 0) mask.add_paths(field->name());
  }
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(from, mask, {}, &to);
  // The daemon must see unknown fields, to refuse them.
  reflection.MutableUnknownFields(&to)->MergeFrom(reflection.GetUnknownFields(from));
}

// Null if the request names no distribution.
const google::protobuf::FieldDescriptor* DistributionField(const v1::GetNumbersRequest& request) {
  return request.GetDescriptor()->FindFieldByNumber(request.distribution_case());
}

uint64_t ValuesAskedBy(const v1::GetNumbersRequest& request) {
  if (CountUnits(request) > 0) return CountUnits(request);
  return request.has_count() ? request.count() : 1;
}

absl::Status CopyPart(const v1::GetNumbersRequest& from, uint64_t skip, uint64_t count,
                      v1::GetNumbersRequest& to) {
  using Column = v1::GetNumbersRequest::Column;
  using Request = v1::GetNumbersRequest;
  CopyAllBut(
      {Request::kEachFieldNumber, Request::kUnitsFieldNumber, Request::kIntegerUnitsFieldNumber},
      from, to);
  CopyPart(from.units(), skip, count, *to.mutable_units());
  CopyPart(from.integer_units(), skip, count, *to.mutable_integer_units());
  const uint64_t total = ValuesAskedBy(from);
  for (const auto& column : from.each()) {
    const uint64_t size = std::max(column.reals_size(), column.integers_size());
    if (size != total || (!column.reals().empty() && !column.integers().empty())) {
      return absl::InvalidArgumentError(absl::StrCat("each[", to.each_size(), "] must have ", total,
                                                     " entries of one type; it has ", size));
    }
    auto& part = *to.add_each();
    CopyAllBut({Column::kRealsFieldNumber, Column::kIntegersFieldNumber}, column, part);
    CopyPart(column.reals(), skip, count, *part.mutable_reals());
    CopyPart(column.integers(), skip, count, *part.mutable_integers());
  }
  return absl::OkStatus();
}

}  // namespace

uint64_t ValuesAskedBy(const AnyRequest& any) {
  if (any.has_get_numbers()) return ValuesAskedBy(any.get_numbers());
  const auto count = [](const auto& request) -> absl::StatusOr<uint64_t> {
    if constexpr (requires { request.units(); }) {
      return request.units_size();
    } else if constexpr (!requires { request.count(); }) {
      return request.size();
    } else if constexpr (requires { request.size(); }) {
      uint64_t size = request.size();
      if constexpr (requires { request.items(); }) size += request.items_size();
      return request.has_count() ? request.count() : size - std::min(size, request.offset());
    } else {
      return request.has_count() ? request.count() : 1;
    }
  };
  return VisitRequest(any, count).value_or(0);
}

uint64_t BytesOfValue(const AnyRequest& any) {
  if (any.has_get_bytes()) return 1;
  if (any.has_get_tokens()) {
    const auto& text = any.get_tokens().text();
    const uint64_t letter = text.symbols().empty() ? 1 : text.symbols(0).size();
    return sizeof(std::string) +
           (any.get_tokens().has_uuid() ? kUuidLength : letter * text.length());
  }
  const v1::GetNumbersRequest& numbers = any.get_numbers();
  // A vector is as long as the first list among its distribution's parameters.
  int dimension = 0;
  if (const auto* chosen = DistributionField(numbers)) {
    const auto& distribution = numbers.GetReflection()->GetMessage(numbers, chosen);
    for (int i = 0; i < chosen->message_type()->field_count() && dimension == 0; ++i) {
      const auto* field = chosen->message_type()->field(i);
      if (field->is_repeated())
        dimension = distribution.GetReflection()->FieldSize(distribution, field);
    }
  }
  return (numbers.single() ? sizeof(float) : sizeof(double)) * std::max(dimension, 1);
}

bool HasInputForEach(const AnyRequest& request) {
  const v1::GetNumbersRequest& numbers = request.get_numbers();
  return request.has_assign() || !numbers.each().empty() || CountUnits(numbers) > 0;
}

bool IsFreshOrder(const AnyRequest& request) {
  return (request.has_shuffle() && !request.shuffle().has_session()) ||
         (request.has_sample() && !request.sample().has_session() &&
          !request.sample().with_replacement());
}

absl::StatusOr<AnyRequest> PartOf(const AnyRequest& any, uint64_t skip, uint64_t count) {
  AnyRequest part;
  if (any.has_assign()) {
    v1::AssignRequest& to = *part.mutable_assign();
    CopyAllBut({v1::AssignRequest::kUnitsFieldNumber}, any.assign(), to);
    CopyPart(any.assign().units(), skip, count, *to.mutable_units());
  } else if (HasInputForEach(any)) {
    RANDEN_RETURN_IF_ERROR(CopyPart(any.get_numbers(), skip, count, *part.mutable_get_numbers()));
  } else {
    part = any;
  }
  // Units stand in place of a count and an offset.
  if (CountUnits(part.get_numbers()) > 0) return part;
  RANDEN_RETURN_IF_ERROR(EditRequest(part, [&](auto& request) {
    if constexpr (requires { request.offset(); }) {
      if (request.has_session()) request.set_offset(request.offset() + skip);
      if constexpr (requires { request.count(); }) {
        request.set_count(count);
      } else {
        request.set_size(count);
      }
    }
    return absl::OkStatus();
  }));
  return part;
}

}  // namespace randen
