// The commands that read nothing and write values: bytes, numbers, tokens and permutations.
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/output.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

constexpr Option kCountOption = {"count", 'n', "N", "how many to write (default: 1)"};
constexpr Option kOffsetOption = {"offset", 0, "N", "skip the session's first N, at no cost"};

absl::StatusOr<Slice> ChosenSlice(const Arguments& arguments, std::optional<uint64_t> count) {
  RANDEN_ASSIGN_OR_RETURN(const uint64_t offset, arguments.Size("offset", 0));
  if (arguments.Has("count")) {
    RANDEN_ASSIGN_OR_RETURN(count, arguments.Count("count", 0));
  }
  return Slice{offset, count};
}

template <class T>
absl::Status WriteValues(const Arguments& arguments, const Sequence<T>& values,
                         std::optional<uint64_t> usual_count = 1) {
  RANDEN_ASSIGN_OR_RETURN(const Slice slice, ChosenSlice(arguments, usual_count));
  Output output(arguments);
  RANDEN_RETURN_IF_ERROR(output.WriteAll(values, slice, [&](std::span<const T> piece) {
    if constexpr (std::is_same_v<T, std::string>) {
      for (const std::string& text : piece) output.WriteLine(text);
    } else {
      output.WriteNumbers(piece);
    }
  }));
  return output.Finish();
}

// Writes bytes as one line of hex or base64, however they are split into pieces.
class TextEncoder {
 public:
  TextEncoder(bool hex, Output& output) : hex_(hex), output_(output) {}

  void Add(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, kGroupBytes - pending_.size());
      pending_.append(part);
      bytes.remove_prefix(part.size());
      if (pending_.size() == kGroupBytes) Encode();
    }
  }

  void Finish() {
    Encode();
    output_.Write("\n");
  }

 private:
  // A multiple of 3, so that base64 needs no padding before the end.
  static constexpr size_t kGroupBytes = 48 << 10;

  void Encode() {
    output_.Write(hex_ ? absl::BytesToHexString(pending_) : absl::Base64Escape(pending_));
    pending_.clear();
  }

  bool hex_;
  Output& output_;
  std::string pending_;
};

absl::Status Bytes(const Arguments& arguments) {
  const bool hex = arguments.Has("hex"), raw = !hex && !arguments.Has("base64");
  if (hex) RANDEN_RETURN_IF_ERROR(arguments.Forbid("base64", "can't be combined with --hex"));
  if (raw && isatty(STDOUT_FILENO)) {
    return UsageError("raw bytes would garble this terminal: add --hex or --base64, or redirect");
  }
  RANDEN_ASSIGN_OR_RETURN(Slice slice, ChosenSlice(arguments, std::nullopt));
  if (!arguments.operands().empty()) {
    RANDEN_ASSIGN_OR_RETURN(slice.count, ParseSize("SIZE", arguments.operands()[0]));
  }
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  if (draw.session()) RANDEN_RETURN_IF_ERROR(arguments.Forbid("key-grade", "allows no session"));
  Output output(arguments);
  TextEncoder encoder(hex, output);
  RANDEN_RETURN_IF_ERROR(
      output.WriteAll(arguments.Has("key-grade") ? draw.KeyGradeBytes() : draw.StreamBytes(), slice,
                      [&](std::span<const char> piece) {
                        const std::string_view bytes(piece.data(), piece.size());
                        raw ? output.Write(bytes) : encoder.Add(bytes);
                      }));
  if (!raw) encoder.Finish();
  return output.Finish();
}

absl::Status WriteIntegers(const Arguments& arguments, std::string_view min_text,
                           std::string_view max_text) {
  RANDEN_ASSIGN_OR_RETURN(const int64_t min, ParseInteger("the minimum", min_text));
  RANDEN_ASSIGN_OR_RETURN(const int64_t max, ParseInteger("the maximum", max_text));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, draw.Integers(min, max));
}

absl::Status Int(const Arguments& arguments) {
  return WriteIntegers(arguments, arguments.operands()[0], arguments.operands()[1]);
}

// Refuses the parameters of other distributions.
absl::Status AllowOnly(const Arguments& arguments, std::string_view one,
                       std::string_view two = {}) {
  for (const std::string_view name : {"min", "max", "mean", "stddev", "rate", "p"}) {
    if (name == one || name == two) continue;
    RANDEN_RETURN_IF_ERROR(
        arguments.Forbid(name, absl::StrCat("is not a parameter of ", arguments.operands()[0])));
  }
  return absl::OkStatus();
}

// For distributions with a first parameter that defaults to 0, and a second that does to 1.
absl::Status WriteReals(const Arguments& arguments, std::string_view first, std::string_view second,
                        Sequence<double> (Draw::*distribution)(double, double) const) {
  RANDEN_RETURN_IF_ERROR(AllowOnly(arguments, first, second));
  RANDEN_ASSIGN_OR_RETURN(const double one, arguments.Real(first, 0));
  RANDEN_ASSIGN_OR_RETURN(const double two, arguments.Real(second, 1));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, (draw.*distribution)(one, two));
}

// For distributions with one parameter, which defaults to 1.
template <class T>
absl::Status WriteOfOne(const Arguments& arguments, std::string_view parameter,
                        Sequence<T> (Draw::*distribution)(double) const) {
  RANDEN_RETURN_IF_ERROR(AllowOnly(arguments, parameter));
  RANDEN_ASSIGN_OR_RETURN(const double value, arguments.Real(parameter, 1));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, (draw.*distribution)(value));
}

absl::Status Numbers(const Arguments& arguments) {
  const std::string_view name = arguments.operands()[0];
  if (name == "uniform") return WriteReals(arguments, "min", "max", &Draw::Uniform);
  if (name == "normal") return WriteReals(arguments, "mean", "stddev", &Draw::Normal);
  if (name == "exponential") return WriteOfOne(arguments, "rate", &Draw::Exponential);
  if (name == "bernoulli") {
    RANDEN_RETURN_IF_ERROR(arguments.Require("p"));
    return WriteOfOne(arguments, "p", &Draw::Bernoulli);
  }
  if (name == "integer") {
    RANDEN_RETURN_IF_ERROR(AllowOnly(arguments, "min", "max"));
    RANDEN_RETURN_IF_ERROR(arguments.Require("max"));
    return WriteIntegers(arguments, arguments.Text("min").value_or("0"), *arguments.Text("max"));
  }
  return UsageError(absl::StrCat(
      "DIST is ", Quote(name), "; it must be uniform, normal, exponential, bernoulli or integer"));
}

absl::Status Token(const Arguments& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const uint64_t length, arguments.Count("length", 32));
  if (length > kMaxTextLength) {
    return UsageError(absl::StrCat("--length is ", length, "; the limit is ", kMaxTextLength));
  }
  const std::string_view alphabet = arguments.Text("alphabet").value_or(Alphabet::kAlphanumeric);
  if (alphabet.find('\n') != alphabet.npos) {
    return UsageError("--alphabet has a newline, which would split tokens");
  }
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, draw.Text(length, alphabet));
}

absl::Status Uuid(const Arguments& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, draw.Uuids());
}

absl::Status Permute(const Arguments& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const uint64_t size, ParseCount("SIZE", arguments.operands()[0]));
  RANDEN_ASSIGN_OR_RETURN(const Slice slice, ChosenSlice(arguments, std::nullopt));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenSessionDraw(arguments));
  return WriteValues(arguments, draw.Permutation(size), size - std::min(size, slice.offset));
}

}  // namespace

std::vector<Command> ValueCommands() {
  return {
      {.name = "bytes",
       .operands = "[SIZE]",
       .most_operands = 1,
       .summary = "write random bytes; without SIZE, endlessly",
       .details = "SIZE may end in K, M, G or T (powers of 1024), or KB, MB, GB or TB (of 1000).",
       .options = {{"hex", 0, "", "write one line of hex"},
                   {"base64", 0, "", "write one line of base64"},
                   {"key-grade", 0, "", "use the generator for cryptographic keys; fresh only"},
                   kOffsetOption},
       .run = Bytes},
      {.name = "int",
       .operands = "MIN MAX",
       .least_operands = 2,
       .most_operands = 2,
       .summary = "write whole numbers from MIN to MAX, both included",
       .options = {kCountOption, kOffsetOption},
       .run = Int},
      {.name = "numbers",
       .operands = "DIST",
       .least_operands = 1,
       .most_operands = 1,
       .summary = "write numbers from a distribution",
       .details = "DIST is uniform, normal, exponential, bernoulli or integer.",
       .options = {{"min", 0, "X", "uniform, integer: the least value (default: 0)"},
                   {"max", 0, "X",
                    "uniform: the end, left out (default: 1); integer: the greatest"},
                   {"mean", 0, "X", "normal: the mean (default: 0)"},
                   {"stddev", 0, "X", "normal: the standard deviation (default: 1)"},
                   {"rate", 0, "X", "exponential: 1 over the mean (default: 1)"},
                   {"p", 0, "X", "bernoulli: the chance of 1"},
                   kCountOption,
                   kOffsetOption},
       .run = Numbers},
      {.name = "token",
       .summary = "write random text, such as passwords",
       .details = "Fresh tokens come from the generator for cryptographic keys.",
       .options = {{"length", 0, "L", "characters a token (default: 32)"},
                   {"alphabet", 0, "TEXT", "each allowed character once (default: 0-9, A-Z, a-z)"},
                   kCountOption,
                   kOffsetOption},
       .run = Token},
      {.name = "uuid",
       .summary = "write version 4 UUIDs",
       .options = {kCountOption, kOffsetOption},
       .run = Uuid},
      {.name = "permute",
       .operands = "SIZE",
       .least_operands = 1,
       .most_operands = 1,
       .summary = "write a slice of a permutation of 0 to SIZE-1",
       .details = "The session's path names the permutation. SIZE may be up to 2^64-1.",
       .options = {{"count", 'n', "N", "the slice's length (default: to the end)"}, kOffsetOption},
       .run = Permute},
  };
}

}  // namespace randen::cli
