// What an Rng can be asked for: a table of kinds, and one checked call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"
#include "core/distributions/numbers.h"
#include "core/engine/stream.h"

namespace randen {

// Records hold these numbers, so they never change.
enum RngKindId : uint8_t {
  kBytesKind,
  kUuidKind,
  kTextKind,
  kSymbolsKind,
  kShuffleKind,
  kSampleKind,
  kChoiceKind,
  kWeightedSampleKind,
  kWeightedChoiceKind,
  // The rows of Distributions() follow, in their order.
  kFirstDistributionKind = 16,
  // Added to the kind of a distribution of reals, it asks for 32-bit reals.
  kSingleKinds = 64,
};

// Follows each symbol of a `symbols` call, and each text of a result. UTF-8 never has this byte.
inline constexpr char kTextEnd = '\xff';

struct RngKind {
  // Null if there is none.
  static const RngKind* Find(uint64_t id);
  static const RngKind* Find(std::string_view name);

  // What a result is an array of: uint8_t, int64_t, double, float, or texts. Indices are int64_t.
  enum class Result { kBytes, kIntegers, kReals, kSingles, kTexts };

  uint8_t id = 0;
  std::string_view name;
  Result result = Result::kBytes;
  std::span<const Parameter> parameters;
  // The name of one more parameter, whose argument is text, if there is one.
  std::string_view text_parameter;
  const Distribution* distribution = nullptr;
};

// A kind, a count and arguments. It points to their arrays and text, which must outlive it and not
// change. Every error is INVALID_ARGUMENT.
class RngCall {
 public:
  // The limit fits WebAssembly's memory, so that a call is valid in every language or in none.
  static constexpr uint64_t kMaxResultBytes = 1 << 28;

  // Takes the arguments in the order of the parameters; those left off the end get their defaults.
  // A single integer will do for a real.
  static absl::StatusOr<RngCall> Of(const RngKind& kind, uint64_t count,
                                    std::span<const Argument> arguments,
                                    std::optional<std::string_view> text = std::nullopt);

  RngCall(const RngKind& kind, const Numbers& numbers) : kind_(&kind), checked_(numbers) {}
  RngCall(const RngKind& kind, const Arguments& arguments, std::optional<std::string_view> text)
      : kind_(&kind), checked_(arguments), text_(text) {}

  const RngKind& kind() const { return *kind_; }
  // With the defaults put in.
  const Arguments& arguments() const;
  // Nothing for the usual alphabet.
  const std::optional<std::string_view>& text() const { return text_; }
  // The length of each value if it is a vector, or else 0.
  size_t dimension() const;
  // The size of the result. Texts may take less.
  size_t result_bytes() const { return arguments().count * value_bytes(); }

  // Writes the result, and returns its size. `out` has result_bytes(), aligned for its elements.
  absl::StatusOr<size_t> Draw(Stream& stream, void* out) const;

 private:
  size_t value_bytes() const;
  absl::Status DrawIndices(Stream& stream, std::span<uint64_t> out) const;
  absl::StatusOr<size_t> DrawTexts(Stream& stream, char* out) const;

  const RngKind* kind_;
  std::variant<Numbers, Arguments> checked_;
  std::optional<std::string_view> text_;
};

}  // namespace randen
