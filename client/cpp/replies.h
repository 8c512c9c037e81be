// A reply is checked before it is believed: a wrong index would be a wrong memory access.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "client/cpp/sequence.h"
#include "client/cpp/transport.h"
#include "core/requests/rpcs.h"

namespace randen {

// The number of values in a result or a piece of one.
uint64_t ValuesIn(const AnyRequest& request, const AnyResult& result);

// A proxy or a server that lost the session would answer with fresh results.
absl::Status CheckMode(const AnyRequest& request, const AnyResult& result);

absl::Status CheckReplySize(uint64_t size, uint64_t expected);

// Transport::Read, with those checks.
absl::Status ReadChecked(const Transport& transport, const AnyRequest& request,
                         Transport::PieceSink sink);

// Hands on the values of a piece. T is char for bytes, std::string for tokens, and otherwise the
// type of a packed array's elements.
template <class T>
absl::Status Unpack(const AnyRequest& request, AnyResult& piece, Sink<T> sink);

}  // namespace randen
