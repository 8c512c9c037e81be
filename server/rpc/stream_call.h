#pragma once

#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/rpc/resources.h"

namespace randen {

// Serves StreamBytes, which is at `method` in RandomService. Never blocks.
grpc::ServerWriteReactor<grpc::ByteBuffer>* StartStreamCall(Resources& resources, int method,
                                                            const grpc::ByteBuffer& request);

}  // namespace randen
