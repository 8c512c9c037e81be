#include "core/shares/prime_field.h"

#include "core/keys/secret.h"

namespace randen::prime_field {

// The products' halves are added up unreduced, so the loop is only multiplications and additions,
// and becomes vector code.
Element Dot(std::span<const Element> a, std::span<const Element> b) {
  uint64_t wrapped_sum = 0;
  uint64_t high_halves = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const uint64_t product = uint64_t{a[i]} * b[i];
    wrapped_sum += product;
    high_halves += product >> 32;
  }
  const uint64_t low_halves = wrapped_sum - (high_halves << 32);
  return Reduce(Reduce(low_halves) + uint64_t{5} * Reduce(high_halves));
}

Element RandomElement(Stream& random) {
  uint32_t word;
  do {
    random.Fill(BytesOf(word));
  } while (word >= kPrime);
  return word;
}

}  // namespace randen::prime_field
