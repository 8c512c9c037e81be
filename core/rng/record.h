// A record on one line, safe in a shell and a URL. docs/reference/rng.md specifies it.
//
//   randen-record1.TOKEN.SEALED              for a log
//   randen-secret-record1.TOKEN.SEALED.KEY   exported
//
// Readers ignore a byte order mark, and white space around it. No error message quotes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/keys/secret.h"
#include "core/rng/record_contents.h"
#include "core/rng/rng_keys.h"
#include "core/session/session.h"

namespace randen {

std::string SealRecord(const RngKey& key, std::string_view token, std::string_view contents,
                       bool exported);

// What can be read without the key.
struct SealedRecord {
  static absl::StatusOr<SealedRecord> Parse(std::string_view text);

  std::string token;
  Session session;
  // The tag, and then the encrypted contents.
  std::string sealed;
  // Only an exported record has it.
  std::optional<RngKey> key;
};

// A record whose seal and contents have been checked. It can be moved, but not copied.
struct OpenRecord {
  // Without `key`, the record must be exported, or have a token that needs no key. Otherwise the
  // error is FAILED_PRECONDITION.
  static absl::StatusOr<OpenRecord> Open(std::string_view text, const RngKey* key = nullptr);

  OpenRecord() = default;
  OpenRecord(OpenRecord&&) = default;
  OpenRecord& operator=(OpenRecord&&) = default;

  std::string Export() const { return SealRecord(key, token, {bytes.data(), bytes.size()}, true); }

  std::string token;
  RngKey key;
  WipedVector<char> bytes;
  RecordContents contents;
};

}  // namespace randen
