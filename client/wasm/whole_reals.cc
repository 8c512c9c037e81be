#include <charconv>
#include <cstdint>

// libc++'s std::to_chars calls __d2fixed_buffered_n for the exact digits of a whole number beyond
// 2^53, up to where an exponent is shorter. That serves any precision, for which it needs 100 KB of
// tables, so the linker puts this in its place.
std::to_chars_result WriteWholeReal(char* first, char* last, double value, uint32_t precision) asm(
    "__wrap__ZNSt3__220__d2fixed_buffered_nEPcS0_dj");

std::to_chars_result WriteWholeReal(char* first, char* last, double value, uint32_t precision) {
  const auto whole = static_cast<__uint128_t>(value);
  if (precision != 0 || static_cast<double>(whole) != value) __builtin_trap();
  return std::to_chars(first, last, whole);
}
