#include "client/cpp/draw.h"

#include <utf8_validity.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "core/draws/draws.h"
#include "core/requests/session_proto.h"
#include "core/sampling/checks.h"
#include "core/session/token.h"

namespace randen {
namespace {

// The length of a sequence whose values don't depend on each other.
constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();

template <class T>
Sequence<T> Failing(absl::Status error) {
  return Sequence<T>([error = std::move(error)](Slice, Sink<T>) { return error; });
}

// Checked here, since the server can't parse other text, and would count from the start of a part.
absl::Status CheckName(std::string_view name, std::string_view list, size_t position) {
  if (!name.empty() && utf8_range::IsStructurallyValid(name)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(list, "[", position, "] is ", name.empty() ? "empty" : "not UTF-8"));
}

absl::Status CheckUnits(const v1::GetNumbersRequest& request) {
  if (!request.units().empty() && !request.integer_units().empty()) {
    return absl::InvalidArgumentError("give units or integer_units, not both");
  }
  for (int i = 0; i < request.units_size(); ++i) {
    RANDEN_RETURN_IF_ERROR(CheckName(request.units(i), "units", i));
  }
  return absl::OkStatus();
}

absl::Status CheckBelow(uint64_t size, std::span<const uint64_t> indices) {
  uint64_t outside = 0;
  for (const uint64_t index : indices) outside |= index >= size;
  if (outside == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the reply holds an index that is not below ", size));
}

// Passes on only indices below `size`.
Sequence<uint64_t> Below(uint64_t size, Sequence<uint64_t> all) {
  return Sequence<uint64_t>([size, all = std::move(all)](Slice slice, Sink<uint64_t> sink) {
    return all.ForEach(slice, [&](std::span<const uint64_t> indices) {
      RANDEN_RETURN_IF_ERROR(CheckBelow(size, indices));
      return sink(indices);
    });
  });
}

// Puts the session into the request, and asks for packed arrays.
absl::Status Bind(const std::optional<Session>& session, AnyRequest& any) {
  if (session) RANDEN_RETURN_IF_ERROR(CheckSession(*session));
  return EditRequest(any, [&](auto& request) {
    if (session) *request.mutable_session() = SessionToProto(*session);
    if constexpr (requires { request.packed(); }) request.set_packed(true);
    return absl::OkStatus();
  });
}

template <class T>
absl::Status Read(const Transport& transport, const AnyRequest& request, Sink<T> sink) {
  return ReadChecked(transport, request,
                     [&](AnyResult& piece) { return Unpack(request, piece, sink); });
}

}  // namespace

template <class T>
Sequence<T> Draw::Values(AnyRequest any, uint64_t length) const {
  if (const absl::Status bound = Bind(session_, any); !bound.ok()) return Failing<T>(bound);
  const uint64_t value_bytes = BytesOfValue(any);
  auto read = [transport = transport_, fresh = !session_, length, any = std::move(any)](
                  Slice slice, Sink<T> sink) {
    if (fresh && slice.offset != 0) {
      return absl::InvalidArgumentError("an offset needs a session, as fresh results never repeat");
    }
    const uint64_t count = slice.count.value_or(length - std::min(length, slice.offset));
    if (HasInputForEach(any)) {
      RANDEN_RETURN_IF_ERROR(CheckSlice(slice.offset, count, length, "the length of the columns"));
      if (count == length) return Read(*transport, any, sink);
    }
    RANDEN_ASSIGN_OR_RETURN(const AnyRequest part, PartOf(any, slice.offset, count));
    return Read(*transport, part, sink);
  };
  return Sequence<T>(std::move(read), value_bytes);
}

absl::StatusOr<std::string> Draw::Token() const {
  if (!session_) return absl::FailedPreconditionError("fresh results have no token");
  return FormatToken(*session_);
}

absl::StatusOr<std::string> Draw::Bytes(uint64_t size, uint64_t offset) const {
  return StreamBytes().Take<std::string>(size, offset);
}

Sequence<char> Draw::StreamBytes() const {
  AnyRequest any;
  any.mutable_get_bytes();
  return Values<char>(std::move(any), kEndless);
}

Sequence<char> Draw::KeyGradeBytes() const {
  AnyRequest any;
  any.mutable_get_bytes()->set_key_grade(true);
  return Values<char>(std::move(any), kEndless);
}

absl::StatusOr<NodeKey> Draw::LocalNode() const {
  RANDEN_ASSIGN_OR_RETURN(std::string bytes, Bytes(NodeKey::kSize));
  NodeKey node;
  std::ranges::copy(bytes, node.bytes);
  Wipe(bytes.data(), bytes.size());
  return node;
}

template <class T>
Sequence<T> Draw::Numbers(v1::GetNumbersRequest request) const {
  if (request.has_session() && !session_) {
    return Failing<T>(absl::InvalidArgumentError("the request has a session: pass it to With"));
  }
  uint64_t length = kEndless - request.offset();
  if (!request.each().empty())
    length = request.each(0).reals_size() + request.each(0).integers_size();
  if (units_ != nullptr) {
    if (CountUnits(request) > 0) {
      return Failing<T>(absl::InvalidArgumentError("the request has units, and so has Per"));
    }
    request.MergeFrom(*units_);
  }
  if (units_ != nullptr || CountUnits(request) > 0) length = CountUnits(request);
  if (const absl::Status units = CheckUnits(request); !units.ok()) return Failing<T>(units);
  if (CountUnits(request) == 0) request.set_count(length);
  request.set_single(std::is_same_v<T, float>);
  AnyRequest any;
  *any.mutable_get_numbers() = std::move(request);
  return Values<T>(std::move(any), length);
}

template <class T>
Sequence<T> Draw::Numbers(const google::protobuf::Message& distribution) const {
  v1::GetNumbersRequest request;
  const auto& choices = *request.GetDescriptor()->FindOneofByName("distribution");
  for (int i = 0; i < choices.field_count(); ++i) {
    if (choices.field(i)->message_type() != distribution.GetDescriptor()) continue;
    request.GetReflection()->MutableMessage(&request, choices.field(i))->CopyFrom(distribution);
  }
  return Numbers<T>(std::move(request));
}

template Sequence<int64_t> Draw::Numbers(v1::GetNumbersRequest) const;
template Sequence<double> Draw::Numbers(v1::GetNumbersRequest) const;
template Sequence<float> Draw::Numbers(v1::GetNumbersRequest) const;
template Sequence<int64_t> Draw::Numbers(const google::protobuf::Message&) const;
template Sequence<double> Draw::Numbers(const google::protobuf::Message&) const;
template Sequence<float> Draw::Numbers(const google::protobuf::Message&) const;

Sequence<int64_t> Draw::Integers(int64_t min, int64_t max) const {
  v1::GetNumbersRequest request;
  request.mutable_integer()->set_min(min);
  request.mutable_integer()->set_max(max);
  return Numbers<int64_t>(std::move(request));
}

Sequence<double> Draw::Uniform(double min, double max) const {
  v1::GetNumbersRequest request;
  request.mutable_uniform()->set_min(min);
  request.mutable_uniform()->set_max(max);
  return Numbers<double>(std::move(request));
}

Sequence<double> Draw::Normal(double mean, double stddev) const {
  v1::GetNumbersRequest request;
  request.mutable_normal()->set_mean(mean);
  request.mutable_normal()->set_stddev(stddev);
  return Numbers<double>(std::move(request));
}

Sequence<double> Draw::Exponential(double rate) const {
  v1::GetNumbersRequest request;
  request.mutable_exponential()->set_rate(rate);
  return Numbers<double>(std::move(request));
}

Sequence<int64_t> Draw::Bernoulli(double p) const {
  v1::GetNumbersRequest request;
  request.mutable_bernoulli()->set_p(p);
  return Numbers<int64_t>(std::move(request));
}

PerUnit::PerUnit(const Draw& draw, v1::GetNumbersRequest units) : Draw(draw) {
  units_ = std::make_shared<const v1::GetNumbersRequest>(std::move(units));
}

PerUnit Draw::Per(std::span<const std::string_view> units) const {
  v1::GetNumbersRequest request;
  for (const std::string_view unit : units) request.add_units(unit);
  return {*this, std::move(request)};
}

PerUnit Draw::Per(std::span<const int64_t> units) const {
  v1::GetNumbersRequest request;
  request.mutable_integer_units()->Add(units.begin(), units.end());
  return {*this, std::move(request)};
}

Sequence<std::string> Draw::Text(uint32_t length, std::string_view alphabet) const {
  if (!utf8_range::IsStructurallyValid(alphabet)) {
    return Failing<std::string>(absl::InvalidArgumentError("text.alphabet is not UTF-8"));
  }
  AnyRequest any;
  any.mutable_get_tokens()->mutable_text()->set_length(length);
  any.mutable_get_tokens()->mutable_text()->set_alphabet(alphabet);
  return Values<std::string>(std::move(any), kEndless);
}

Sequence<std::string> Draw::Text(uint32_t length, std::span<const std::string> symbols) const {
  if (symbols.empty()) return Failing<std::string>(absl::InvalidArgumentError("symbols is empty"));
  AnyRequest any;
  v1::GetTokensRequest::Text& text = *any.mutable_get_tokens()->mutable_text();
  text.set_length(length);
  for (const std::string& symbol : symbols) {
    const absl::Status checked = CheckName(symbol, "symbols", text.symbols_size());
    if (!checked.ok()) return Failing<std::string>(checked);
    text.add_symbols(symbol);
  }
  return Values<std::string>(std::move(any), kEndless);
}

Sequence<std::string> Draw::Uuids() const {
  AnyRequest any;
  any.mutable_get_tokens()->mutable_uuid();
  return Values<std::string>(std::move(any), kEndless);
}

Sequence<uint64_t> Draw::ShuffledIndices(uint64_t size) const {
  AnyRequest any;
  any.mutable_shuffle()->set_size(size);
  return Below(size, Values<uint64_t>(std::move(any), size));
}

Sequence<uint64_t> Draw::Permutation(uint64_t size) const {
  AnyRequest any;
  any.mutable_permute()->set_size(size);
  return Below(size, Values<uint64_t>(std::move(any), size));
}

Sequence<uint64_t> Draw::SampledIndices(uint64_t population, Replacement replacement) const {
  const bool endless = replacement == Replacement::kWith;
  AnyRequest any;
  any.mutable_sample()->set_population(population);
  any.mutable_sample()->set_with_replacement(endless);
  return Below(population, Values<uint64_t>(std::move(any), endless ? kEndless : population));
}

Sequence<uint64_t> Draw::WeightedIndices(std::span<const double> weights,
                                         Replacement replacement) const {
  const absl::StatusOr<WeightSummary> summary = CheckWeights(weights);
  if (!summary.ok()) return Failing<uint64_t>(summary.status());
  const bool endless = replacement == Replacement::kWith;
  AnyRequest any;
  any.mutable_sample()->mutable_weights()->Add(weights.begin(), weights.end());
  any.mutable_sample()->set_with_replacement(endless);
  return Below(weights.size(),
               Values<uint64_t>(std::move(any), endless ? kEndless : summary->positive));
}

absl::StatusOr<std::vector<uint64_t>> Draw::Choose(uint64_t population, uint64_t count,
                                                   Replacement replacement,
                                                   std::span<const double> weights) const {
  if (weights.empty()) return SampledIndices(population, replacement).Take(count);
  RANDEN_RETURN_IF_ERROR(CheckWeightForEach(weights, population));
  return WeightedIndices(weights, replacement).Take(count);
}

absl::StatusOr<std::vector<uint64_t>> Draw::Assign(std::span<const std::string_view> units,
                                                   std::span<const Experiment::Arm> arms) const {
  // An arena spares an allocation for each unit.
  google::protobuf::Arena arena;
  AnyRequest& any = *google::protobuf::Arena::Create<AnyRequest>(&arena);
  v1::AssignRequest& request = *any.mutable_assign();
  for (const Experiment::Arm& arm : arms) {
    RANDEN_RETURN_IF_ERROR(CheckName(arm.name, "arms", request.arms_size()));
    v1::AssignRequest::Arm& added = *request.add_arms();
    added.set_name(arm.name);
    if (!arm.range || arm.weight != 0) added.set_weight(arm.weight);
    if (!arm.range) continue;
    added.mutable_range()->set_from(arm.range->from);
    added.mutable_range()->set_to(arm.range->to);
  }
  for (size_t i = 0; i < units.size(); ++i) RANDEN_RETURN_IF_ERROR(CheckName(units[i], "units", i));

  const uint64_t indices_below = arms.size() + (!arms.empty() && arms[0].range ? 1 : 0);
  std::vector<uint64_t> chosen;
  chosen.reserve(units.size());
  const auto append = [&](std::span<const uint64_t> indices) {
    chosen.insert(chosen.end(), indices.begin(), indices.end());
    return CheckBelow(indices_below, indices);
  };
  RANDEN_RETURN_IF_ERROR(Bind(session_, any));
  // A few at a time, so that the units are never all copied and their strings are used again.
  do {
    const auto some = units.first(std::min<size_t>(units.size(), 16384));
    request.clear_units();
    for (const std::string_view unit : some) request.add_units(unit);
    RANDEN_RETURN_IF_ERROR(Read<uint64_t>(*transport_, any, append));
    units = units.subspan(some.size());
  } while (!units.empty());
  return chosen;
}

}  // namespace randen
