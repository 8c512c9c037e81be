// Random text and UUIDs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/engine/stream.h"

namespace randen {

class Alphabet {
 public:
  static constexpr size_t kMaxSize = 65536;
  static constexpr std::string_view kAlphanumeric =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

  // Takes 2 to kMaxSize code points in UTF-8. A repeated one would be favoured, so it is an error.
  static absl::StatusOr<Alphabet> Parse(std::string_view text);

  // Bytes of the longest letter in UTF-8 text, and at least 1.
  static size_t WidestLetter(std::string_view text);

  size_t size() const { return letters_.size(); }

  // Writes a letter and returns its end. It may touch 4 bytes, whatever the letter's length.
  char* Write(size_t index, char* out) const;

 private:
  struct Letter {
    char bytes[4];
    uint32_t size;
  };

  std::vector<Letter> letters_;
};

// Gets each token in turn. The text is valid only during the call.
using TokenSink = absl::FunctionRef<void(std::string_view)>;

inline constexpr size_t kMaxTextLength = 65536;

// `count` tokens of `length` letters, after skipping `offset` tokens.
absl::Status DrawText(Stream& stream, const Alphabet& alphabet, uint64_t length, uint64_t offset,
                      uint64_t count, TokenSink sink);

inline constexpr size_t kUuidLength = 36;

// Version 4 UUIDs, in lower case with hyphens.
absl::Status DrawUuids(Stream& stream, uint64_t offset, uint64_t count, TokenSink sink);

}  // namespace randen
