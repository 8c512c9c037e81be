// The commands that write values: bytes, integers, tokens and permutations.
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/lists/list.h"
#include "client/cli/output.h"
#include "client/cli/slice_options.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

template <class T>
absl::Status WriteValues(const CommandLine& arguments, const Sequence<T>& values,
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

absl::Status WriteBytes(const CommandLine& arguments) {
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

absl::Status WriteIntegers(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const int64_t min, ParseInteger("the minimum", arguments.operands()[0]));
  RANDEN_ASSIGN_OR_RETURN(const int64_t max, ParseInteger("the maximum", arguments.operands()[1]));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, draw.Integers(min, max));
}

absl::StatusOr<std::vector<std::string>> ChosenSymbols(const CommandLine& arguments) {
  const std::vector<std::string_view> given = arguments.All("symbol");
  std::vector<std::string> symbols(given.begin(), given.end());
  if (!arguments.Has("symbols")) return symbols;
  RANDEN_RETURN_IF_ERROR(arguments.Forbid("symbol", "can't be combined with --symbols"));
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(*arguments.Text("symbols")));
  RANDEN_RETURN_IF_ERROR(ReadList(input, {}, [&](const ListEntries& piece) {
    for (const ListEntry& entry : piece.entries()) symbols.emplace_back(entry.text);
    return symbols.size() <= Alphabet::kMaxSize
               ? absl::OkStatus()
               : input.FileError(absl::StrCat("it has more than ", Alphabet::kMaxSize, " symbols"));
  }));
  // An empty list would mean the default alphabet.
  if (symbols.empty()) return input.FileError("it has no symbols");
  return symbols;
}

absl::Status WriteTokens(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const uint64_t length, arguments.Count("length", 32));
  if (length > kMaxTextLength) {
    return UsageError(absl::StrCat("--length is ", length, "; the limit is ", kMaxTextLength));
  }
  for (const std::string_view name : {"alphabet", "symbol"}) {
    for (const std::string_view letters : arguments.All(name)) {
      if (letters.find_first_of("\r\n") == letters.npos) continue;
      return arguments.Forbid(name, "has a line end, which would split tokens");
    }
  }
  RANDEN_ASSIGN_OR_RETURN(const std::vector<std::string> symbols, ChosenSymbols(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  if (symbols.empty()) {
    const std::string_view alphabet = arguments.Text("alphabet").value_or(Alphabet::kAlphanumeric);
    return WriteValues(arguments, draw.Text(length, alphabet));
  }
  RANDEN_RETURN_IF_ERROR(arguments.Forbid("alphabet", "can't be combined with symbols"));
  return WriteValues(arguments, draw.Text(length, symbols));
}

absl::Status WriteUuids(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const Draw draw, ChosenDraw(arguments));
  return WriteValues(arguments, draw.Uuids());
}

absl::Status WritePermutation(const CommandLine& arguments) {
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
       .run = WriteBytes},
      {.name = "int",
       .operands = "MIN MAX",
       .least_operands = 2,
       .most_operands = 2,
       .summary = "write whole numbers from MIN to MAX, both included",
       .options = {kCountOption, kOffsetOption},
       .run = WriteIntegers},
      {.name = "token",
       .summary = "write random text, such as passwords",
       .details = "Fresh tokens come from the generator for cryptographic keys.",
       .options = {{"length", 0, "L", "letters a token (default: 32)"},
                   {"alphabet", 0, "TEXT", "each allowed character once (default: 0-9, A-Z, a-z)"},
                   {"symbol", 0, "TEXT", "a letter that is any text; repeat for each", true},
                   {"symbols", 0, "FILE", "such letters, one a line"},
                   kCountOption,
                   kOffsetOption},
       .run = WriteTokens},
      {.name = "uuid",
       .summary = "write version 4 UUIDs",
       .options = {kCountOption, kOffsetOption},
       .run = WriteUuids},
      {.name = "permute",
       .operands = "SIZE",
       .least_operands = 1,
       .most_operands = 1,
       .summary = "write a slice of a permutation of 0 to SIZE-1",
       .details = "The session's path names the permutation. SIZE may be up to 2^64-1.",
       .options = {{"count", 'n', "N", "the slice's length (default: to the end)"}, kOffsetOption},
       .run = WritePermutation},
  };
}

}  // namespace randen::cli
