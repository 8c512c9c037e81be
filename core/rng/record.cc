#include "core/rng/record.h"

#include <sodium.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/session/token.h"
#include "core/status_macros.h"

namespace randen {
namespace {

constexpr std::string_view kPrefix = "randen-record1";
constexpr std::string_view kExportedPrefix = "randen-secret-record1";
// Above the longest token with the longest contents.
constexpr size_t kMaxRecordBytes = 100'000;
// Padding hides small differences in length, which may follow from earlier values.
constexpr size_t kPaddingUnit = 32;

constexpr size_t Padded(size_t size) {
  return (size + kPaddingUnit - 1) / kPaddingUnit * kPaddingUnit;
}

absl::Status BadRecord(std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("bad record: ", cause));
}

absl::Status WrongStart(std::string_view text) {
  if (text.empty()) return BadRecord("it is empty");
  if (text.size() >= 4 && (text[2] == 0) != (text[3] == 0)) {
    return BadRecord("it is UTF-16; save it as UTF-8");
  }
  if (text.starts_with("randen1.")) return BadRecord("it is a session's token, not a record");
  for (const std::string_view prefix : {kPrefix, kExportedPrefix}) {
    if (text == prefix) return BadRecord("it is cut short");
    if (text.starts_with(prefix.substr(0, prefix.size() - 1))) {
      return BadRecord("its version is unknown to this release");
    }
    if (absl::StrContains(text, prefix)) {
      return BadRecord("other text comes before it; give the record alone, without quotes");
    }
  }
  return BadRecord(
      absl::StrCat("it starts with neither \"", kPrefix, ".\" nor \"", kExportedPrefix, ".\""));
}

// Only the form that we write is taken, so that no changed letter goes unnoticed.
bool DecodeBase64(std::string_view text, std::string& bytes) {
  return absl::WebSafeBase64Unescape(text, &bytes) && absl::WebSafeBase64Escape(bytes) == text;
}

}  // namespace

std::string SealRecord(const RngKey& key, std::string_view token, std::string_view contents,
                       bool exported) {
  char sealed[kTagBytes + Padded(kMaxContentsBytes)];
  const std::span<char> padded(sealed + kTagBytes, Padded(contents.size()));
  std::fill(std::ranges::copy(contents, padded.begin()).out, padded.end(), 0);
  ComputeTag(key, token, {padded.data(), padded.size()}, sealed);
  ApplyRecordCipher(key, sealed, padded);
  const std::string data = absl::WebSafeBase64Escape({sealed, kTagBytes + padded.size()});
  if (!exported) return absl::StrCat(kPrefix, ".", token, ".", data);
  return absl::StrCat(kExportedPrefix, ".", token, ".", data, ".",
                      absl::WebSafeBase64Escape(key.view()));
}

absl::StatusOr<SealedRecord> SealedRecord::Parse(std::string_view text) {
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xef\xbb\xbf"));
  if (text.size() > kMaxRecordBytes) {
    return BadRecord(
        absl::StrCat("it has ", text.size(), " bytes; the limit is ", kMaxRecordBytes));
  }
  const bool exported = text.starts_with(absl::StrCat(kExportedPrefix, "."));
  if (!exported && !text.starts_with(absl::StrCat(kPrefix, "."))) return WrongStart(text);
  const std::vector<std::string_view> parts = absl::StrSplit(text, '.');
  const size_t expected_parts = exported ? 6 : 5;
  if (parts.size() > expected_parts || !std::ranges::all_of(text, [](char c) {
        return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
      })) {
    return BadRecord("it has other text in or after it; give one record alone, on one line");
  }
  SealedRecord record;
  std::string key;
  if (parts.size() < expected_parts || !DecodeBase64(parts[4], record.sealed) ||
      record.sealed.size() <= kTagBytes || record.sealed.size() % kPaddingUnit != kTagBytes ||
      record.sealed.size() > kTagBytes + Padded(kMaxContentsBytes) ||
      (exported && (!DecodeBase64(parts[5], key) || key.size() != RngKey::kSize))) {
    return BadRecord("it is cut short or changed");
  }
  if (exported) std::ranges::copy(key, record.key.emplace().bytes);
  Wipe(key.data(), key.size());
  record.token = absl::StrCat(parts[1], ".", parts[2], ".", parts[3]);
  absl::StatusOr<Session> session = ParseToken(record.token);
  if (!session.ok()) return BadRecord(session.status().message());
  record.session = *std::move(session);
  return record;
}

absl::StatusOr<OpenRecord> OpenRecord::Open(std::string_view text, const RngKey* key) {
  RANDEN_ASSIGN_OR_RETURN(SealedRecord sealed, SealedRecord::Parse(text));
  OpenRecord record;
  if (key == nullptr && sealed.key) key = &*sealed.key;
  if (sealed.session.key_id.empty()) {
    // Otherwise anybody could show values of their choice under a public seed's token.
    RANDEN_ASSIGN_OR_RETURN(record.key, DeriveRngKey(sealed.session));
    if (key != nullptr && sodium_memcmp(key->bytes, record.key.bytes, RngKey::kSize) != 0) {
      return BadRecord("its seal is broken: its key is not the one that its token gives");
    }
  } else if (key != nullptr) {
    record.key = *key;
  } else {
    return absl::FailedPreconditionError(
        "this record is sealed: have it exported first, with `randen record export`");
  }
  record.token = std::move(sealed.token);
  record.bytes.assign(sealed.sealed.begin() + kTagBytes, sealed.sealed.end());
  ApplyRecordCipher(record.key, sealed.sealed.data(), record.bytes);
  const std::string_view bytes(record.bytes.data(), record.bytes.size());
  char tag[kTagBytes];
  ComputeTag(record.key, record.token, bytes, tag);
  if (sodium_memcmp(tag, sealed.sealed.data(), kTagBytes) != 0) {
    return BadRecord("its seal is broken, so it is cut short or changed");
  }
  RANDEN_ASSIGN_OR_RETURN(record.contents, RecordContents::Read(bytes));
  return record;
}

}  // namespace randen
