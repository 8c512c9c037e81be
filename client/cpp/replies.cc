#include "client/cpp/replies.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/requests.h"
#include "core/keys/secret.h"
#include "core/requests/session_proto.h"

namespace randen {
namespace {

v1::Mode ExpectedMode(const v1::Session& session) {
  if (session.has_token()) return ModeOf(SessionFromProto(session).value_or(Session()));
  return session.has_exported() || !session.key_id().empty() ? v1::MODE_KEYED : v1::MODE_SEEDED;
}

// The data lies in unaligned fragments, so it passes through a buffer that fits in the cache.
template <class Stored, class T>
absl::Status ReadArray(const absl::Cord& data, Sink<T> sink) {
  uint64_t left = data.size() / sizeof(Stored);
  WipedVector<Stored> stored(std::min<uint64_t>(left, 4096));
  WipedVector<T> widened(std::is_same_v<Stored, T> ? 0 : stored.size());
  for (auto next = data.char_begin(); left > 0;) {
    const size_t size = std::min<uint64_t>(left, stored.size());
    for (size_t filled = 0; filled < size * sizeof(Stored);) {
      const auto part = absl::Cord::ChunkRemaining(next).substr(0, size * sizeof(Stored) - filled);
      std::memcpy(reinterpret_cast<char*>(stored.data()) + filled, part.data(), part.size());
      filled += part.size();
      absl::Cord::Advance(&next, part.size());
    }
    if constexpr (std::is_same_v<Stored, T>) {
      RANDEN_RETURN_IF_ERROR(sink({stored.data(), size}));
    } else {
      std::copy_n(stored.begin(), size, widened.begin());
      RANDEN_RETURN_IF_ERROR(sink({widened.data(), size}));
    }
    left -= size;
  }
  return absl::OkStatus();
}

template <class T>
absl::Status ReadPacked(const v1::Packed& packed, Sink<T> sink) {
  if (packed.element() == v1::Packed::ELEMENT_UNSPECIFIED) {
    return absl::DataLossError("the reply doesn't say what its array holds: upgrade the daemon");
  }
  if (packed.element() != kElementOf<T>) {
    return absl::InvalidArgumentError(
        packed.element() == v1::Packed::ELEMENT_REAL
            ? "this distribution gives reals: ask for double or float"
            : "this distribution gives whole numbers: ask for int64_t");
  }
  if constexpr (std::is_same_v<T, uint64_t>) {
    if (packed.width() == sizeof(uint32_t)) return ReadArray<uint32_t>(packed.data(), sink);
  }
  RANDEN_RETURN_IF_ERROR(CheckReplySize(packed.width(), sizeof(T)));
  return ReadArray<T>(packed.data(), sink);
}

}  // namespace

uint64_t ValuesIn(const AnyRequest& any, const AnyResult& result) {
  const auto count = [&](const auto& request) -> absl::StatusOr<uint64_t> {
    const auto& response = ResponseIn(result, request);
    if constexpr (requires { response.data(); }) {
      return response.data().size();
    } else if constexpr (requires { response.tokens(); }) {
      return response.tokens_size();
    } else {
      uint64_t size = response.packed().data().size() / std::max(response.packed().width(), 1U);
      if constexpr (requires { response.dimension(); }) {
        return (size + response.integers_size() + response.reals_size()) /
               std::max(response.dimension(), 1U);
      } else {
        size += response.indices_size();
        if constexpr (requires { response.items(); })
          return std::max<uint64_t>(size, response.items_size());
        return size;
      }
    }
  };
  return VisitRequest(any, count).value_or(0);
}

absl::Status CheckMode(const AnyRequest& any, const AnyResult& result) {
  return VisitRequest(any, [&](const auto& request) {
    const v1::Mode got = ResponseIn(result, request).mode();
    const v1::Mode mode = request.has_session() ? ExpectedMode(request.session()) : v1::MODE_FRESH;
    if (got == mode) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat("the reply's mode is ", v1::Mode_Name(got), ", not ", v1::Mode_Name(mode)));
  });
}

absl::Status CheckReplySize(uint64_t size, uint64_t expected) {
  if (size == expected) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the reply's size is ", size, ", not ", expected));
}

absl::Status ReadChecked(const Transport& transport, const AnyRequest& request,
                         Transport::PieceSink sink) {
  const uint64_t asked = ValuesAskedBy(request);
  uint64_t got = 0;
  RANDEN_RETURN_IF_ERROR(transport.Read(request, [&](AnyResult& piece) {
    RANDEN_RETURN_IF_ERROR(CheckMode(request, piece));
    got += ValuesIn(request, piece);
    return got > asked ? CheckReplySize(got, asked) : sink(piece);
  }));
  return CheckReplySize(got, asked);
}

template <class T>
absl::Status Unpack(const AnyRequest& any, AnyResult& piece, Sink<T> sink) {
  if constexpr (std::is_same_v<T, char>) {
    for (const std::string_view part : piece.get_bytes().data().Chunks())
      RANDEN_RETURN_IF_ERROR(sink(part));
    return absl::OkStatus();
  } else if constexpr (std::is_same_v<T, std::string>) {
    auto& tokens = *piece.mutable_get_tokens()->mutable_tokens();
    // The sink needs the strings side by side. They go back afterwards, so that the next piece can
    // use their memory again.
    std::vector<std::string> some(std::min(tokens.size(), 256));
    for (auto next = tokens.begin(); next != tokens.end(); next += some.size()) {
      some.resize(std::min<size_t>(some.size(), tokens.end() - next));
      std::swap_ranges(some.begin(), some.end(), next);
      RANDEN_RETURN_IF_ERROR(sink(some));
      std::swap_ranges(some.begin(), some.end(), next);
    }
    return absl::OkStatus();
  } else {
    return VisitRequest(any, [&](const auto& request) {
      if constexpr (requires { request.packed(); })
        return ReadPacked(ResponseIn(piece, request).packed(), sink);
      return NoRequestError();
    });
  }
}

template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<char>);
template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<std::string>);
template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<uint64_t>);
template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<int64_t>);
template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<double>);
template absl::Status Unpack(const AnyRequest&, AnyResult&, Sink<float>);

}  // namespace randen
