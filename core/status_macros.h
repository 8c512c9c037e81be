#pragma once

#include <utility>

#include "absl/status/status.h"

#define RANDEN_RETURN_IF_ERROR(expression)                             \
  do {                                                                 \
    if (absl::Status error_ = (expression); !error_.ok()) [[unlikely]] \
      return error_;                                                   \
  } while (false)

#define RANDEN_JOIN_TOKENS(a, b) a##b
#define RANDEN_JOIN(a, b) RANDEN_JOIN_TOKENS(a, b)

// RANDEN_ASSIGN_OR_RETURN(Key key, ParseKey(text));
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define RANDEN_ASSIGN_OR_RETURN(target, expression)            \
  auto RANDEN_JOIN(result_, __LINE__) = (expression);          \
  if (!RANDEN_JOIN(result_, __LINE__).ok()) [[unlikely]]       \
    return std::move(RANDEN_JOIN(result_, __LINE__)).status(); \
  target = *std::move(RANDEN_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
