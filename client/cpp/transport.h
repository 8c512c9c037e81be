// How a request reaches a Drawer: over gRPC or by a function call. All else in the client is the
// same for both.
#pragma once

#include <memory>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/keys/key_ring.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

template <class Request, class Response>
struct Exchange {
  const Request& request;
  Response& response;
};

using AnyExchange = std::variant<Exchange<v1::GetBytesRequest, v1::GetBytesResponse>,
                                 Exchange<v1::ShuffleRequest, v1::ShuffleResponse>,
                                 Exchange<v1::SampleRequest, v1::SampleResponse>,
                                 Exchange<v1::GetNumbersRequest, v1::GetNumbersResponse>,
                                 Exchange<v1::GetTokensRequest, v1::GetTokensResponse>,
                                 Exchange<v1::PermuteRequest, v1::PermuteResponse>,
                                 Exchange<v1::AssignRequest, v1::AssignResponse>,
                                 Exchange<v1::BatchRequest, v1::BatchResponse>,
                                 Exchange<v1::OpenSessionRequest, v1::OpenSessionResponse>,
                                 Exchange<v1::GetInfoRequest, v1::GetInfoResponse>>;

// Thread-safe.
class Transport {
 public:
  using ChunkSink = absl::FunctionRef<absl::Status(const v1::StreamBytesResponse&)>;

  virtual ~Transport() = default;

  virtual absl::Status Send(AnyExchange exchange) const = 0;

  // `request` has a size. An error from the sink ends the stream, and is returned.
  virtual absl::Status Stream(v1::StreamBytesRequest request, ChunkSink sink) const = 0;

  virtual absl::Status CheckHealth() const = 0;
};

std::shared_ptr<const Transport> MakeInProcessTransport(KeyRing ring);

}  // namespace randen
