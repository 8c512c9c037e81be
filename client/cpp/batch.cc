// Client::Batch: any number of draws, in as few calls as the server takes.
#include <algorithm>
#include <utility>

#include "client/cpp/client.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "core/requests/repeats.h"

namespace randen {
namespace {

void Append(const AnyRequest& any, AnyResult& piece, AnyResult& whole) {
  VisitRequest(any, [&](const auto& request) {
    auto &from = ResponseIn(piece, request), &to = ResponseIn(whole, request);
    // Merging joins lists, but replaces bytes.
    if constexpr (requires { to.data(); }) {
      absl::Cord data = to.data();
      // These are copied, because the next piece may take the same memory.
      for (const std::string_view chunk : from.data().Chunks()) data.Append(chunk);
      from.set_data(data);
    } else if constexpr (requires { to.packed(); }) {
      absl::Cord data = to.packed().data();
      data.Append(from.packed().data());
      if (from.has_packed()) from.mutable_packed()->set_data(data);
    }
    to.MergeFrom(from);
    return absl::OkStatus();
  }).IgnoreError();
}

// For a draw that is too large for a batch. A refusal of the draw itself goes into its result.
absl::Status DrawSingly(const Transport& transport, const AnyRequest& request, AnyResult& result) {
  absl::Status status = CheckFitsInMemory(ValuesAskedBy(request), BytesOfValue(request));
  if (status.ok()) {
    status = StartAgainIfAborted([&] {
      result.Clear();
      return ReadChecked(transport, request, [&](AnyResult& piece) {
        Append(request, piece, result);
        return absl::OkStatus();
      });
    });
  }
  if (!absl::IsInvalidArgument(status) && !absl::IsFailedPrecondition(status) &&
      !absl::IsPermissionDenied(status)) {
    return status;
  }
  result.mutable_error()->set_code(status.raw_code());
  result.mutable_error()->set_message(status.message());
  return absl::OkStatus();
}

absl::Status Send(const Transport& transport, const v1::BatchRequest& request, bool is_whole,
                  v1::BatchResponse& all) {
  const auto& draws = request.draws();
  v1::BatchResponse response;
  const absl::Status status = transport.Call(request, response);
  // A daemon words its refusals of a whole batch in several ways, so any of them halves it.
  if (absl::IsInvalidArgument(status) && draws.size() == 1)
    return DrawSingly(transport, draws[0], *all.add_results());
  if (absl::IsInvalidArgument(status) && draws.size() > 1) {
    // The server can't see a repeat that falls into the other half.
    RepeatFinder repeats;
    for (int i = 0; is_whole && i < draws.size(); ++i)
      RANDEN_RETURN_IF_ERROR(repeats.Add(draws[i], i));
    const auto middle = draws.begin() + draws.size() / 2;
    for (const auto& [first, end] : {std::pair(draws.begin(), middle), {middle, draws.end()}}) {
      v1::BatchRequest half;
      half.mutable_draws()->Add(first, end);
      RANDEN_RETURN_IF_ERROR(Send(transport, half, false, all));
    }
    return absl::OkStatus();
  }
  RANDEN_RETURN_IF_ERROR(status);
  RANDEN_RETURN_IF_ERROR(CheckReplySize(response.results_size(), draws.size()));
  for (int i = 0; i < draws.size(); ++i) {
    AnyResult& result = *all.add_results() = std::move(*response.mutable_results(i));
    if (!result.has_error()) {
      RANDEN_RETURN_IF_ERROR(CheckMode(draws[i], result));
    } else if (!result.error().detail().passed_limit().empty()) {
      RANDEN_RETURN_IF_ERROR(DrawSingly(transport, draws[i], result));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::BatchResponse> Client::Batch(const v1::BatchRequest& request) const {
  v1::BatchResponse response;
  RANDEN_RETURN_IF_ERROR(Send(*transport_, request, true, response));
  return response;
}

}  // namespace randen
