#include "core/requests/arrays.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/requests/delimited.h"
#include "google/protobuf/io/coded_stream.h"

namespace randen {

using google::protobuf::io::CodedOutputStream;

absl::Status CheckNoneEmpty(const Items& units) {
  const auto empty = std::ranges::find_if(units, &std::string::empty);
  if (empty == units.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("units[", empty - units.begin(), "] is empty"));
}

uint64_t VarintBytes(uint64_t value) { return CodedOutputStream::VarintSize64(value); }

uint64_t IndexBytes(uint64_t size, bool packed) {
  const uint64_t last = size == 0 ? 0 : size - 1;
  if (packed) return last >> 32 == 0 ? 4 : 8;
  return VarintBytes(last);
}

uint64_t ItemBytes(const Items& items, uint64_t count, bool with_replacement) {
  uint64_t all = 0, largest = 0;
  for (const std::string& item : items) {
    const uint64_t encoded = 1 + VarintBytes(item.size()) + item.size();
    all += encoded;
    largest = std::max(largest, encoded);
  }
  return with_replacement ? count * largest : std::min(count * largest, all);
}

template <class Index>
absl::StatusOr<absl::Cord> EncodeIndices(int field, uint64_t size, std::span<const Index> indices) {
  RANDEN_ASSIGN_OR_RETURN(ReplyBuffer buffer,
                          ReplyBuffer::Allocate(indices.size() * IndexBytes(size, false)));
  uint8_t* const start = buffer.as<uint8_t>().data();
  uint8_t* next = start;
  for (const Index index : indices) next = CodedOutputStream::WriteVarint64ToArray(index, next);
  return Delimited(field, std::move(buffer).ToCord().Subcord(0, next - start));
}

template absl::StatusOr<absl::Cord> EncodeIndices(int, uint64_t, std::span<const uint32_t>);
template absl::StatusOr<absl::Cord> EncodeIndices(int, uint64_t, std::span<const uint64_t>);

}  // namespace randen
