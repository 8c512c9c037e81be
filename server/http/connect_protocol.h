#pragma once

#include <memory>

#include "absl/time/time.h"
#include "server/calls/resources.h"
#include "server/net/connection.h"

namespace randen {

// Serves the unary RPCs on one connection by the Connect protocol, in JSON and in binary.
std::unique_ptr<Protocol> OpenConnect(Resources& resources, Connection& connection,
                                      absl::Duration max_age);

}  // namespace randen
