// A refusal is RESOURCE_EXHAUSTED, names its limit, and says when to try again.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "server/limits/share.h"

namespace randen {

// The trailer in which gRPC's clients look for the time to wait.
inline constexpr char kPushbackTrailer[] = "grpc-retry-pushback-ms";

inline absl::Status Refusal(std::string_view cause, std::string_view limit, Clock::duration wait) {
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(wait).count();
  absl::Status status = absl::ResourceExhaustedError(
      absl::StrCat(cause, "; retry in ", milliseconds, " ms (", limit, ")"));
  status.SetPayload(kPushbackTrailer, absl::Cord(absl::AlphaNum(milliseconds).Piece()));
  return status;
}

// No retry helps here. The wording is gRPC's own, by which clients recognise this error.
inline absl::Status TooLargeError(uint64_t bytes, uint64_t limit) {
  return absl::ResourceExhaustedError(
      absl::StrCat("Received message larger than max (", bytes, " vs. ", limit, ")"));
}

// The trailer's value, if the status is a refusal.
inline std::optional<std::string> PushbackOf(const absl::Status& status) {
  const std::optional<absl::Cord> value = status.GetPayload(kPushbackTrailer);
  return value ? std::optional(std::string(*value)) : std::nullopt;
}

}  // namespace randen
