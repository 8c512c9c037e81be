// Stands in for Abseil's header. The module has nowhere to log, so a failed check traps.
#pragma once

namespace randen {

struct UnheardMessage {
  template <class T>
  UnheardMessage operator<<(const T&) const {
    return {};
  }
};

}  // namespace randen

#define CHECK(condition) \
  while (!(condition)) __builtin_trap(), ::randen::UnheardMessage()
#define CHECK_GE(a, b) CHECK((a) >= (b))
#define CHECK_LT(a, b) CHECK((a) < (b))
