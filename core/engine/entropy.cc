#include "core/engine/entropy.h"

#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace randen {

absl::Status OsEntropy(std::span<uint8_t> out) {
  while (!out.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(getrandom(out.data(), out.size(), 0));
    if (got <= 0) {
      return absl::UnavailableError(
          absl::StrCat("no entropy: getrandom failed: ", std::generic_category().message(errno)));
    }
    out = out.subspan(got);
  }
  return absl::OkStatus();
}

}  // namespace randen
