// What must hold of a reply, whatever the random words were.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "proto/randen/v1/random.pb.h"
#include "tests/quick/fuzz/number_checks.h"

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

inline uint64_t CodePoints(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

inline void CheckReply(const v1::GetTokensRequest& request, const v1::GetTokensResponse& response) {
  CHECK_EQ(static_cast<uint64_t>(response.tokens_size()),
           request.has_count() ? request.count() : 1);
  const uint32_t usual_length = request.has_uuid() ? 36 : 32;
  const uint64_t length = request.text().has_length() ? request.text().length() : usual_length;
  // Symbols may have any number of code points.
  uint64_t fewest = request.text().symbols().empty() ? 1 : UINT32_MAX, most = 1;
  for (const std::string& symbol : request.text().symbols()) {
    fewest = std::min(fewest, CodePoints(symbol));
    most = std::max(most, CodePoints(symbol));
  }
  for (const std::string& token : response.tokens()) {
    CHECK(CodePoints(token) >= length * fewest && CodePoints(token) <= length * most);
  }
}

// Checks that the ranges overlap by no more than the API allows for rounding, and returns whether
// they leave some place to no arm.
inline bool CheckRangesAndFindGap(const v1::AssignRequest& request) {
  std::vector<std::pair<double, double>> ranges;
  for (const auto& arm : request.arms()) ranges.emplace_back(arm.range().from(), arm.range().to());
  std::ranges::sort(ranges);
  double reached = 0;
  bool has_gap = false;
  for (const auto& [from, to] : ranges) {
    if (from >= to) continue;
    CHECK_GE(from, reached - 1e-4);
    CHECK_LE(to, 100 + 1e-4);
    has_gap |= from > reached;
    reached = std::max(reached, to);
  }
  return has_gap || reached < 100;
}

inline void CheckReply(const v1::AssignRequest& request, const v1::AssignResponse& response) {
  const std::vector<uint64_t> indices = IndicesOf(response);
  const bool by_ranges = request.arms(0).has_range();
  CheckIndices(indices, request.units_size(), request.arms_size() + (by_ranges ? 1 : 0), true);
  const bool has_gap = by_ranges && CheckRangesAndFindGap(request);
  for (const uint64_t index : indices) {
    if (index == static_cast<uint64_t>(request.arms_size())) {
      CHECK(has_gap);
      continue;
    }
    const v1::AssignRequest::Arm& arm = request.arms(static_cast<int>(index));
    CHECK(by_ranges ? arm.range().from() < arm.range().to() : arm.weight() > 0);
  }
}

inline void CheckReply(const v1::BatchRequest& request, const v1::BatchResponse& response) {
  CHECK_EQ(response.results_size(), request.draws_size());
}

}  // namespace randen
