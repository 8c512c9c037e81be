#include "core/rng/rng_call.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/draws/draws.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using enum RngKind::Result;

constexpr Parameter Size(std::string_view name) {
  return {name, Parameter::Type::kInteger, int64_t{0}, int64_t{INT64_MAX}, {}};
}
constexpr Parameter kLength[] = {{"length", Parameter::Type::kInteger, int64_t{1},
                                  int64_t{kMaxTextLength}, int64_t{TokensDraw::kUsualLength}}};
constexpr Parameter kSize[] = {Size("size")};
constexpr Parameter kPopulation[] = {Size("population")};
// The sampler checks their signs, and allows for rounding.
constexpr double kLargest = std::numeric_limits<double>::max();
constexpr Parameter kWeights[] = {{"weights", Parameter::Type::kVector, -kLargest, kLargest, {}}};

// Indexed by id. The gaps have no name.
const auto& Kinds() {
  static const auto kinds = [] {
    std::array<RngKind, size_t{2} * kSingleKinds> all = {{
        {kBytesKind, "bytes", kBytes},
        {kUuidKind, "uuid", kTexts},
        {kTextKind, "text", kTexts, kLength, "alphabet"},
        {kSymbolsKind, "symbols", kTexts, kLength, "symbols"},
        {kShuffleKind, "shuffle", kIntegers, kSize},
        {kSampleKind, "sample", kIntegers, kPopulation},
        {kChoiceKind, "choice", kIntegers, kPopulation},
        {kWeightedSampleKind, "weighted_sample", kIntegers, kWeights},
        {kWeightedChoiceKind, "weighted_choice", kIntegers, kWeights},
    }};
    for (uint8_t id = kFirstDistributionKind; const Distribution& row : Distributions()) {
      all[id] = {id, row.name, row.gives_reals() ? kReals : kIntegers, row.parameters, "", &row};
      const uint8_t single = id++ + kSingleKinds;
      if (row.gives_reals()) all[single] = {single, row.name, kSingles, row.parameters, "", &row};
    }
    return all;
  }();
  return kinds;
}

absl::Status Refuse(const RngKind& kind, std::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(kind.name, why));
}

absl::StatusOr<RngCall> Check(const RngKind& kind, size_t count, std::span<const Argument> given,
                              std::optional<std::string_view> text) {
  if (kind.distribution != nullptr) {
    RANDEN_ASSIGN_OR_RETURN(const Numbers& numbers, Numbers::Of(*kind.distribution, given, count));
    return absl::StatusOr<RngCall>(std::in_place, kind, numbers);
  }
  Arguments arguments = {kind.name, kind.parameters, {}, count};
  std::ranges::copy(given, arguments.values.begin());
  RANDEN_RETURN_IF_ERROR(arguments.Complete());
  if (!arguments.once()) return Refuse(kind, " takes one number, not one for each value");
  if (kind.id == kSymbolsKind && !text.value_or("").ends_with(kTextEnd)) {
    return Refuse(kind, " needs its symbols, each followed by the byte 255");
  }
  if (text == Alphabet::kAlphanumeric) text.reset();
  return absl::StatusOr<RngCall>(std::in_place, kind, arguments, text);
}

}  // namespace

const RngKind* RngKind::Find(uint64_t id) {
  return id < Kinds().size() && !Kinds()[id].name.empty() ? &Kinds()[id] : nullptr;
}

const RngKind* RngKind::Find(std::string_view name) {
  const auto found = std::ranges::find(Kinds(), name, &RngKind::name);
  return found == Kinds().end() || name.empty() ? nullptr : &*found;
}

absl::StatusOr<RngCall> RngCall::Of(const RngKind& kind, uint64_t count,
                                    std::span<const Argument> arguments,
                                    std::optional<std::string_view> text) {
  const auto too_large = [&] {
    return Refuse(kind, absl::StrCat(" with count ", count,
                                     " may take more than the limit of 256 MiB: make several "
                                     "draws, or use a session's"));
  };
  if (count > kMaxResultBytes) return too_large();
  if (arguments.size() > kind.parameters.size() || (text && kind.text_parameter.empty())) {
    return Refuse(kind, " has too many arguments");
  }
  std::array<Argument, kMaxParameters> typed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* const whole = std::get_if<int64_t>(&arguments[i]);
    const bool widens = whole != nullptr && kind.parameters[i].type == Parameter::Type::kReal;
    typed[i] = widens ? static_cast<double>(*whole) : arguments[i];
  }
  absl::StatusOr<RngCall> call = Check(kind, count, std::span(typed).first(arguments.size()), text);
  if (call.ok() && count * call->value_bytes() > kMaxResultBytes) call = too_large();
  return call;
}

const Arguments& RngCall::arguments() const {
  const auto* const numbers = std::get_if<Numbers>(&checked_);
  return numbers != nullptr ? numbers->arguments() : std::get<Arguments>(checked_);
}

size_t RngCall::dimension() const {
  const auto* const numbers = std::get_if<Numbers>(&checked_);
  return numbers != nullptr ? numbers->dimension() : 0;
}

size_t RngCall::value_bytes() const {
  if (kind_->result == kBytes) return 1;
  if (kind_->result != kTexts) {
    return std::max<size_t>(dimension(), 1) * (kind_->result == kSingles ? 4 : 8);
  }
  if (kind_->id == kUuidKind) return kUuidLength + 1;
  const size_t widest = kind_->id == kSymbolsKind ? Alphabet::kMaxSymbolBytes
                                                  : Alphabet::WidestLetter(text_.value_or(""));
  return arguments().column<int64_t>(0)[0] * widest + 1;
}

absl::StatusOr<size_t> RngCall::Draw(Stream& stream, void* out) const {
  if (kind_->result == kTexts) return DrawTexts(stream, static_cast<char*>(out));
  const size_t bytes = result_bytes();
  const auto as = [&]<class T>(T) { return std::span(static_cast<T*>(out), bytes / sizeof(T)); };
  if (const auto* const numbers = std::get_if<Numbers>(&checked_)) {
    RANDEN_RETURN_IF_ERROR(kind_->result == kIntegers ? numbers->Draw(stream, 0, as(int64_t{}))
                           : kind_->result == kReals  ? numbers->Draw(stream, 0, as(double{}))
                                                      : numbers->Draw(stream, 0, as(float{})));
  } else if (kind_->result == kBytes) {
    BytesDraw::Fill(stream, 0, as(uint8_t{}));
  } else {
    RANDEN_RETURN_IF_ERROR(DrawIndices(stream, as(uint64_t{})));
  }
  return bytes;
}

// These two stay out of Draw, since a JVM never compiles a large function of the WebAssembly
// module.
[[gnu::noinline]] absl::Status RngCall::DrawIndices(Stream& stream, std::span<uint64_t> out) const {
  SampleDraw sample = {.with_replacement =
                           kind_->id == kChoiceKind || kind_->id == kWeightedChoiceKind};
  if (kind_->parameters[0].type == Parameter::Type::kVector) {
    sample.weights = arguments().vector(0);
    sample.population = sample.weights.size();
  } else {
    sample.population = arguments().column<int64_t>(0)[0];
  }
  return kind_->id == kShuffleKind ? OrderDraw::Shuffle(sample.population).Fill(stream, 0, out)
                                   : sample.Fill(stream, 0, out);
}

[[gnu::noinline]] absl::StatusOr<size_t> RngCall::DrawTexts(Stream& stream, char* out) const {
  std::optional<Alphabet> given;
  if (kind_->id == kSymbolsKind) {
    const std::vector<std::string_view> symbols =
        absl::StrSplit(text_->substr(0, text_->size() - 1), kTextEnd);
    RANDEN_ASSIGN_OR_RETURN(given, Alphabet::FromSymbols(symbols));
  } else if (text_) {
    RANDEN_ASSIGN_OR_RETURN(given, Alphabet::Parse(*text_));
  }
  TokensDraw tokens;
  if (kind_->id != kUuidKind) {
    tokens.alphabet = given ? &*given : &TokensDraw::UsualAlphabet();
    tokens.length = arguments().column<int64_t>(0)[0];
  }
  size_t size = 0;
  RANDEN_RETURN_IF_ERROR(
      tokens.Fill(stream, /*fresh=*/false, 0, arguments().count, [&](std::string_view token) {
        size += token.copy(out + size, token.size());
        out[size++] = kTextEnd;
      }));
  return size;
}

}  // namespace randen
