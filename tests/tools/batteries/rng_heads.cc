// Writes the part of each draw that an Rng's small draws read, for a statistical battery.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "core/rng/rng_keys.h"

namespace randen {
namespace {

// The first 16 bytes of four draws in a row.
bool WriteHeads(NameKeys& keys, uint64_t first_draw) {
  uint8_t heads[4][16];
  for (uint64_t i = 0; i < 4; ++i) RngStream(keys, first_draw + i).Fill(heads[i]);
  return std::fwrite(heads, sizeof heads, 1, stdout) == 1;
}

// Requests have keys that count up, which is a harder test than their real, unrelated keys.
void Write(std::string_view mode, RngKey key) {
  NameKeys root(key);
  for (uint64_t i = 0;; ++i) {
    std::memcpy(key.bytes, &i, sizeof i);
    if (mode == "draws") {
      if (!WriteHeads(root, 4 * i)) return;
    } else {
      NameKeys keys = mode == "names" ? NameKeys(root, std::to_string(i)) : NameKeys(key);
      if (!WriteHeads(keys, 0)) return;
    }
  }
}

}  // namespace
}  // namespace randen

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  const auto key = randen::DeriveRngKey({.seed = argc == 3 ? argv[2] : ""});
  if (!key.ok() || (mode != "draws" && mode != "names" && mode != "requests")) {
    std::fputs("usage: rng_heads draws|names|requests SEED\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOFBF, 1 << 16);
  randen::Write(mode, *key);
  std::perror("rng_heads");
  return 1;
}
