// What must hold of GetNumbers' reply: its shape, and that each value is one that can occur.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "core/requests/rpcs.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

// It holds any double and any 64-bit integer exactly.
using Exact = long double;
inline constexpr Exact kEndless = std::numeric_limits<Exact>::infinity();

template <class T>
std::vector<Exact> Unpack(const v1::Packed& packed) {
  CHECK_EQ(packed.width(), sizeof(T));
  const std::string bytes(packed.data());
  std::vector<Exact> numbers;
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    T number;
    std::memcpy(&number, &bytes[at], sizeof(T));
    numbers.push_back(number);
  }
  return numbers;
}

inline std::vector<Exact> NumbersOf(const v1::GetNumbersRequest& request,
                                    const v1::GetNumbersResponse& response) {
  if (request.packed()) {
    const v1::Packed& packed = response.packed();
    if (packed.element() == v1::Packed::ELEMENT_INTEGER) return Unpack<int64_t>(packed);
    CHECK_EQ(packed.element(), v1::Packed::ELEMENT_REAL);
    return request.single() ? Unpack<float>(packed) : Unpack<double>(packed);
  }
  std::vector<Exact> numbers(response.integers().begin(), response.integers().end());
  for (const double real : response.reals()) {
    CHECK(!request.single() || static_cast<float>(real) == real);
    numbers.push_back(real);
  }
  return numbers;
}

// A parameter of the value at `index`, from a column or from the distribution's message.
inline Exact ParameterOf(const v1::GetNumbersRequest& request, int index, std::string_view name,
                         Exact fallback) {
  for (const v1::GetNumbersRequest::Column& column : request.each()) {
    if (column.parameter() != name) continue;
    return column.reals().empty() ? Exact(column.integers(index)) : column.reals(index);
  }
  const google::protobuf::Message& message = request.GetReflection()->GetMessage(
      request, request.GetDescriptor()->FindFieldByNumber(request.distribution_case()));
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const google::protobuf::FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name);
  if (!fields.HasField(message, field)) return fallback;
  return field->cpp_type() == field->CPPTYPE_DOUBLE ? Exact(fields.GetDouble(message, field))
                                                    : fields.GetInt64(message, field);
}

// The least and the greatest number that the value at `index` may hold.
inline std::pair<Exact, Exact> SupportOf(const v1::GetNumbersRequest& request, int index) {
  using Request = v1::GetNumbersRequest;
  const auto given = [&](std::string_view name, Exact fallback = 0) {
    return ParameterOf(request, index, name, fallback);
  };
  switch (request.distribution_case()) {
    case Request::kInteger:
    case Request::kTriangular:
      return {given("min"), given("max")};
    case Request::kUniform:
      return {given("min"), std::nextafter(given("max", 1), -kEndless)};
    case Request::kTruncatedNormal:
      return {given("min", -kEndless), given("max", kEndless)};
    case Request::kBernoulli:
    case Request::kBeta:
    case Request::kDirichlet:
      return {0, 1};
    case Request::kExponential:
    case Request::kGamma:
    case Request::kPoisson:
    case Request::kNegativeBinomial:
      return {0, kEndless};
    case Request::kLognormal:
    case Request::kWeibull:
      return {std::numeric_limits<double>::min(), kEndless};
    case Request::kPareto:
      return {given("scale", 1), kEndless};
    case Request::kBinomial:
    case Request::kMultinomial:
      return {0, given("n")};
    case Request::kGeometric:
      return {1, kEndless};
    case Request::kZipf:
      return {1, given("max", kEndless)};
    case Request::kHypergeometric:
      return {std::max<Exact>(given("draws") - given("bad"), 0),
              std::min(given("good"), given("draws"))};
    default:
      return {-kEndless, kEndless};
  }
}

inline void CheckReply(const v1::GetNumbersRequest& request,
                       const v1::GetNumbersResponse& response) {
  const size_t dimension = request.dirichlet().alpha_size() + request.multinomial().p_size() +
                           request.multivariate_normal().mean_size();
  CHECK_EQ(response.dimension(), dimension);
  const size_t width = std::max<size_t>(dimension, 1);
  const std::vector<Exact> numbers = NumbersOf(request, response);
  const uint64_t usual_count = std::max<uint64_t>(CountUnits(request), 1);
  CHECK_EQ(numbers.size(), (request.has_count() ? request.count() : usual_count) * width);
  std::pair<Exact, Exact> support;
  for (int index = 0; index * width < numbers.size(); ++index) {
    if (index == 0 || !request.each().empty()) support = SupportOf(request, index);
    const auto value = std::span(numbers).subspan(index * width, width);
    for (const Exact number : value) {
      CHECK(std::isfinite(number) && number >= support.first && number <= support.second)
          << number << " from " << request;
    }
    const Exact sum = std::accumulate(value.begin(), value.end(), Exact(0));
    CHECK(!request.has_multinomial() || sum == support.second) << request;
    CHECK(!request.has_dirichlet() || std::abs(sum - 1) < 1e-6) << request;
  }
}

}  // namespace randen
