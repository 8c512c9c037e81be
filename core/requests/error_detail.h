// The part of an error that programs act on. An absl::Status holds it as a payload, and gRPC sends
// it as a trailer of the same name.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

inline constexpr char kErrorDetailTrailer[] = "randen.v1.errordetail-bin";

// For a request that is more than one call may ask. `limit` is a field of GetInfoResponse.Limits.
inline absl::Status PassedLimitError(std::string_view message, std::string_view limit) {
  absl::Status status = absl::InvalidArgumentError(absl::StrCat(message, " (", limit, ")"));
  v1::ErrorDetail detail;
  detail.set_passed_limit(limit);
  status.SetPayload(kErrorDetailTrailer, detail.SerializeAsCord());
  return status;
}

inline std::optional<v1::ErrorDetail> DetailOf(const absl::Status& status) {
  const std::optional<absl::Cord> payload = status.GetPayload(kErrorDetailTrailer);
  v1::ErrorDetail detail;
  return payload && detail.ParseFromString(*payload) ? std::optional(detail) : std::nullopt;
}

}  // namespace randen
