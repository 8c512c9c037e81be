#include "core/rng/recorded_call.h"

#include <sodium.h>
#include <utf8_validity.h>

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "core/sampling/checks.h"
#include "core/sampling/unicode.h"

namespace randen {
namespace {

constexpr size_t kMaxListedEntries = 64;
constexpr size_t kMaxListedTextBytes = 256;

// Small integers, and reals with few digits, come out as short varints.
uint64_t Pack(int64_t number) { return static_cast<uint64_t>(number) << 1 ^ number >> 63; }
uint64_t Pack(double number) { return __builtin_bswap64(std::bit_cast<uint64_t>(number)); }

template <class T>
T Unpack(uint64_t packed) {
  return std::bit_cast<T>(std::is_same_v<T, double> ? __builtin_bswap64(packed)
                                                    : packed >> 1 ^ -(packed & 1));
}

std::string Format(int64_t number) { return absl::StrCat(number); }
std::string Format(double number) { return FormatReal(number); }

// The hash is sealed with the rest, and has only to notice a change, so it needs no key.
void WriteHash(const void* data, size_t size, ByteWriter& out) {
  const uint8_t key[crypto_shorthash_siphash24_KEYBYTES] = {};
  uint64_t hash;
  crypto_shorthash_siphash24(BytesOf(hash).data(), static_cast<const uint8_t*>(data), size, key);
  out.U64(hash);
}

template <class T>
void WriteArgument(const Argument& argument, ByteWriter& out) {
  if (const T* const number = std::get_if<T>(&argument)) {
    out.Varint(0);
    return out.Varint(Pack(*number));
  }
  const auto array = std::get<std::span<const T>>(argument);
  out.Varint(array.size() + 1);
  if (array.size() > kMaxListedEntries) return WriteHash(array.data(), array.size_bytes(), out);
  for (const T number : array) out.Varint(Pack(number));
}

// Control characters, and those that Unicode says to draw as nothing. With them, two names could
// look alike.
bool IsUnsafeToShow(uint32_t code) {
  constexpr std::pair<uint32_t, uint32_t> kRanges[] = {
      {0, 0x1f},        {0x7f, 0xa0},       {0xad, 0xad},       {0x34f, 0x34f},    {0x61c, 0x61c},
      {0x115f, 0x1160}, {0x17b4, 0x17b5},   {0x180b, 0x180f},   {0x200b, 0x200f},  {0x2028, 0x202e},
      {0x2060, 0x206f}, {0x3164, 0x3164},   {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},  {0xffa0, 0xffa0},
      {0xfff0, 0xfff8}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff}};
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

}  // namespace

void EncodeCall(const RngCall& call, ByteWriter& out) {
  const Arguments& arguments = call.arguments();
  out.Varint(call.kind().id);
  out.Varint(arguments.count);
  for (size_t i = 0; i < arguments.parameters.size(); ++i) {
    if (arguments.parameters[i].type == Parameter::Type::kInteger) {
      WriteArgument<int64_t>(arguments.values[i], out);
    } else {
      WriteArgument<double>(arguments.values[i], out);
    }
  }
  if (call.kind().text_parameter.empty()) return;
  const std::string_view text = call.text().value_or("");
  if (text.size() <= kMaxListedTextBytes) return out.Blob(text);
  out.Varint(text.size());
  WriteHash(text.data(), text.size(), out);
}

RecordedCall::RecordedCall(std::string_view encoded)
    : reader_(encoded), kind_(RngKind::Find(reader_.Varint())), count_(reader_.Varint()) {
  reader_.Require(kind_ != nullptr);
  if (!ok()) return;
  std::string list;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) AddTo(list, absl::StrCat(name, "=", value));
  };
  for (size_t i = 0; const Parameter& parameter : kind_->parameters) {
    add(parameter.name, parameter.type == Parameter::Type::kInteger
                            ? ReadArgument(arguments_[i], integers_[i])
                            : ReadArgument(arguments_[i], reals_[i]));
    ++i;
  }
  if (!kind_->text_parameter.empty()) add(kind_->text_parameter, ReadText());
  const auto* const size = std::get_if<int64_t>(arguments_.data());
  const uint64_t usual_count = kind_->id == kShuffleKind && size != nullptr ? *size : 1;
  if (count_ != usual_count) add("count", absl::StrCat(count_));
  if (kind_->result == RngKind::Result::kSingles) add("single", "true");
  description_ = absl::StrCat(kind_->name, "(", list, ")");
  reader_.Require(reader_.rest().empty());
}

template <class T>
std::string RecordedCall::ReadArgument(Argument& argument, WipedVector<T>& array) {
  const uint64_t form = reader_.Varint();
  if (form == 0) return Format(argument.emplace<T>(Unpack<T>(reader_.Varint())));
  if (form - 1 > kMaxListedEntries) return ReadHash(form - 1, "entries");
  std::string list;
  array.resize(form - 1);
  for (T& number : array) {
    number = Unpack<T>(reader_.Varint());
    AddTo(list, Format(number));
  }
  argument = std::span<const T>(array);
  return absl::StrCat("[", list, "]");
}

std::string RecordedCall::ReadText() {
  const uint64_t size = reader_.Varint();
  if (size == 0) return "";
  if (size > kMaxListedTextBytes) return ReadHash(size, "bytes");
  text_ = reader_.Raw(size);
  std::string list;
  for (std::string_view rest = *text_; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find(kTextEnd));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    reader_.Require(utf8_range::IsStructurallyValid(part));
    if (ok()) AddTo(list, Quoted(part));
  }
  return kind_->id == kSymbolsKind ? absl::StrCat("[", list, "]") : list;
}

std::string RecordedCall::ReadHash(uint64_t size, std::string_view unit) {
  abridged_ = true;
  return absl::StrCat("<", size, " ", unit, " with the hash ",
                      absl::Hex(reader_.U64(), absl::kZeroPad16), ">");
}

absl::StatusOr<RngCall> RecordedCall::First(uint64_t most) const {
  return RngCall::Of(*kind_, std::min(count_, most),
                     std::span(arguments_).first(kind_->parameters.size()), text_);
}

void AddTo(std::string& list, std::string_view item, std::string_view separator) {
  absl::StrAppend(&list, list.empty() ? "" : separator, item);
}

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto [letter, code] = FirstLetter(text);
    text.remove_prefix(letter.size());
    if (IsUnsafeToShow(code) && code > 0xffff) {
      absl::StrAppend(&quoted, "\\u", absl::Hex(0xd7c0 + (code >> 10)), "\\u",
                      absl::Hex(0xdc00 + (code & 0x3ff)));
    } else if (IsUnsafeToShow(code)) {
      absl::StrAppend(&quoted, "\\u", absl::Hex(code, absl::kZeroPad4));
    } else {
      absl::StrAppend(&quoted, code == '"' || code == '\\' ? "\\" : "", letter);
    }
  }
  return quoted + '"';
}

}  // namespace randen
