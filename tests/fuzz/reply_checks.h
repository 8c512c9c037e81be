// What must hold of a reply, whatever the random words were.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/log/check.h"
#include "proto/randen/v1/random.pb.h"

namespace randen {

template <class Response>
std::vector<uint64_t> IndicesOf(const Response& response) {
  std::vector<uint64_t> indices(response.indices().begin(), response.indices().end());
  const std::string packed(response.packed().data());
  for (size_t at = 0; at < packed.size(); at += response.packed().width()) {
    packed.copy(reinterpret_cast<char*>(&indices.emplace_back()), response.packed().width(), at);
  }
  return indices;
}

inline void CheckIndices(std::vector<uint64_t> indices, uint64_t count, uint64_t size,
                         bool may_repeat) {
  CHECK_EQ(indices.size(), count);
  std::sort(indices.begin(), indices.end());
  CHECK(indices.empty() || indices.back() < size);
  CHECK(may_repeat || std::adjacent_find(indices.begin(), indices.end()) == indices.end());
}

inline void CheckReply(const v1::GetBytesRequest& request, const v1::GetBytesResponse& response) {
  CHECK_EQ(response.data().size(), request.size());
}

inline void CheckReply(const v1::ShuffleRequest& request, const v1::ShuffleResponse& response) {
  const uint64_t size = request.size() + request.items_size();
  const uint64_t count = request.has_count() ? request.count() : size - request.offset();
  if (request.items().empty()) return CheckIndices(IndicesOf(response), count, size, false);
  CHECK_EQ(static_cast<uint64_t>(response.items_size()), count);
}

inline void CheckReply(const v1::PermuteRequest& request, const v1::PermuteResponse& response) {
  const uint64_t count = request.has_count() ? request.count() : request.size() - request.offset();
  CheckIndices(IndicesOf(response), count, request.size(), false);
}

inline void CheckReply(const v1::SampleRequest& request, const v1::SampleResponse& response) {
  const uint64_t size =
      request.population() + std::max(request.items_size(), request.weights_size());
  const std::vector<uint64_t> indices = IndicesOf(response);
  CheckIndices(indices, request.count(), size, request.with_replacement());
  for (int i = 0; const uint64_t index : indices) {
    CHECK(request.weights().empty() || request.weights(static_cast<int>(index)) > 0);
    CHECK(request.items().empty() || request.items(static_cast<int>(index)) == response.items(i++));
  }
}

inline void CheckReply(const v1::GetNumbersRequest& request,
                       const v1::GetNumbersResponse& response) {
  CHECK_EQ(response.integers_size() + response.reals_size() + response.packed().data().size() / 8,
           request.has_count() ? request.count() : 1);
  for (const int64_t value : response.integers()) {
    CHECK_GE(value, request.integer().min());
    CHECK_LE(value, request.has_integer() ? request.integer().max() : 1);
  }
  const auto& uniform = request.uniform();
  for (const double value : response.reals()) {
    CHECK(std::isfinite(value));
    CHECK(!request.has_exponential() || value >= 0);
    CHECK(!request.has_uniform() ||
          (value >= uniform.min() && value < (uniform.has_max() ? uniform.max() : 1)));
  }
}

inline void CheckReply(const v1::GetTokensRequest& request, const v1::GetTokensResponse& response) {
  CHECK_EQ(static_cast<uint64_t>(response.tokens_size()),
           request.has_count() ? request.count() : 1);
  const uint32_t usual_length = request.has_uuid() ? 36 : 32;
  for (const std::string& token : response.tokens()) {
    CHECK_EQ(std::count_if(token.begin(), token.end(), [](char c) { return (c & 0xc0) != 0x80; }),
             request.text().has_length() ? request.text().length() : usual_length);
  }
}

inline void CheckReply(const v1::AssignRequest& request, const v1::AssignResponse& response) {
  const std::vector<uint64_t> indices = IndicesOf(response);
  CheckIndices(indices, request.units_size(), request.arms_size(), true);
  for (const uint64_t index : indices) CHECK_GT(request.arms(static_cast<int>(index)).weight(), 0);
}

inline void CheckReply(const v1::BatchRequest& request, const v1::BatchResponse& response) {
  CHECK_EQ(response.results_size(), request.draws_size());
}

}  // namespace randen
