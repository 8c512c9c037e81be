#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cpp/channel.h"
#include "client/cpp/transport.h"

namespace randen {

// gRPC with deadlines, retries and streams that resume.
absl::StatusOr<std::shared_ptr<const Transport>> MakeRemoteTransport(std::string_view address,
                                                                     const ConnectOptions& options);

}  // namespace randen
