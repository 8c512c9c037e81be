// A call as a record holds it, and as people read it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/keys/secret.h"
#include "core/rng/encoding.h"
#include "core/rng/rng_call.h"

namespace randen {

// Two calls are the same if their bytes are. A long array or text is held only as a hash.
void EncodeCall(const RngCall& call, ByteWriter& out);

class RecordedCall {
 public:
  explicit RecordedCall(std::string_view encoded);
  RecordedCall(const RecordedCall&) = delete;
  RecordedCall& operator=(const RecordedCall&) = delete;

  // False if the bytes are no call. Then nothing else may be used.
  bool ok() const { return reader_.ok(); }

  const RngKind& kind() const { return *kind_; }
  uint64_t count() const { return count_; }
  // Such as "integer(min=1, max=6)".
  const std::string& description() const { return description_; }
  // Whether an argument is held only as a hash, so that the call can't be made again.
  bool abridged() const { return abridged_; }

  // The call for at most the first `most` values. It points into this object and `encoded`.
  absl::StatusOr<RngCall> First(uint64_t most) const;

 private:
  template <class T>
  std::string ReadArgument(Argument& argument, WipedVector<T>& array);
  std::string ReadText();
  std::string ReadHash(uint64_t size, std::string_view unit);

  ByteReader reader_;
  const RngKind* kind_;
  uint64_t count_;
  std::array<Argument, kMaxParameters> arguments_;
  std::array<WipedVector<double>, kMaxParameters> reals_;
  std::array<WipedVector<int64_t>, kMaxParameters> integers_;
  std::optional<std::string_view> text_;
  std::string description_;
  bool abridged_ = false;
};

void AddTo(std::string& list, std::string_view item, std::string_view separator = ", ");

// UTF-8 text as a JSON string. It also escapes what could steer a terminal or reorder a line.
std::string Quoted(std::string_view text);

}  // namespace randen
