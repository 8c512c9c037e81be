// The input is a byte that picks the RPC, in the service's order, and then its request.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/check.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "core/requests/drawer.h"
#include "core/requests/result_stream.h"
#include "server/calls/codec.h"
#include "tests/quick/fuzz/mutate_message.h"
#include "tests/quick/fuzz/reply_checks.h"
#include "tests/quick/fuzz/slices.h"

namespace randen {
namespace {

// Larger requests are checked, but not run. This one still crosses blocks and segments.
constexpr uint64_t kMostWork = 100'000;
// What the limit on a reply allows for beside the estimate: tags, lengths and the mode.
constexpr uint64_t kFraming = 64;
// Small pieces let the start of an endless result run too.
constexpr uint64_t kPieceBytes = 16 << 10;

// Two replicas with the same keys, and with different kernels if the CPU has two fast ones.
const Drawer* drawer;
const Drawer* replica;

const Drawer* NewDrawer(const Kernel& kernel, const std::filesystem::path& keys) {
  auto* made = new Drawer({.fresh = std::make_shared<FreshStreams>(kernel)});
  made->SetKeys(std::make_shared<const KeyRing>(KeyRing::Load(keys).value()));
  return made;
}

void CheckRefusal(const absl::Status& status) {
  CHECK(absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status)) << status;
  // It is text, and short enough for its share of a Batch.
  v1::BatchResponse::Error error;
  error.set_message(status.message());
  CHECK(error.ParseFromString(error.SerializeAsString()));
  CHECK(!error.message().empty() && error.ByteSizeLong() < 300) << status;
}

// Reads a request as the daemon does. Returns whether it goes on to be drawn.
bool ReadFromWire(std::string_view bytes, google::protobuf::Message& request) {
  const absl::Cord wire(bytes);
  const absl::StatusOr<uint64_t> memory =
      Codec::Binary().ParsedBytes(wire, *request.GetDescriptor());
  if (!Codec::Binary().Parse(wire, request).ok()) return false;
  if (memory.ok()) {
    // Lists grow by doubling, and the outer message is not counted.
    CHECK_LE(request.SpaceUsedLong(), 2 * *memory + 1024);
    return true;
  }
  // Of short requests that parse, the count may refuse only those with unknown fields.
  CheckRefusal(memory.status());
  const size_t size = request.ByteSizeLong();
  request.DiscardUnknownFields();
  CHECK_LT(request.ByteSizeLong(), size);
  return false;
}

template <class Request, class Response>
void CheckAnswer(const Request& request, const Plan& plan, const Response& response) {
  CHECK_LE(response.ByteSizeLong(), plan.cost.reply_bytes + kFraming);
  CheckReply(request, response);
  if constexpr (requires { request.session(); }) {
    CHECK_NE(response.mode(), v1::MODE_UNSPECIFIED);
    CHECK_EQ(response.mode() == v1::MODE_FRESH, !request.has_session());
    if (!request.has_session()) return;
    Response again;
    CHECK_OK(replica->CheckAndAnswer(request, again));
    CHECK(again.SerializeAsString() == response.SerializeAsString());
  }
}

// Checks that each of a stream's first pieces is the slice that a single call gives. Returns them
// joined, if they are the whole result.
std::optional<AnyResult> CheckPieces(ResultStream& stream, const AnyRequest& draw,
                                     uint64_t piece_bytes) {
  AnyResult joined;
  uint64_t taken = 0;
  for (int pieces = 0; !stream.done(); ++pieces) {
    const absl::StatusOr<Plan> plan = stream.PlanNext(piece_bytes);
    if (!plan.ok()) CheckRefusal(plan.status());
    if (!plan.ok() || pieces == 4 || plan->cost.work > kMostWork) return std::nullopt;
    CHECK_EQ(plan->skip, taken);
    CHECK(plan->count > 0 || stream.total() == 0);
    AnyResult piece;
    if (const absl::Status status = stream.Next(piece); !status.ok()) {
      CheckRefusal(status);
      CHECK_EQ(pieces, 0) << "a bad request must fail before its first piece: " << status;
      return std::nullopt;
    }
    CHECK_OK(VisitRequest(draw, [&](const auto& request) {
      const auto& response = ResponseIn(std::as_const(piece), request);
      CheckAnswer(SliceOf(request, taken, plan->count), *plan, response);
      Append(ResponseIn(joined, request), response);
      return absl::OkStatus();
    }));
    taken += plan->count;
  }
  CHECK_EQ(taken, stream.total());
  return joined;
}

// What one call answers, a stream answers too, in pieces that join up to it.
template <class Request, class Response>
void CheckInPieces(const Request& request, const Plan& plan, const Response& whole) {
  const AnyRequest draw = AsDraw(request);
  ResultStream stream = ResultStream::Open(*drawer, draw, plan.total / 3 + 1).value();
  CHECK_EQ(stream.total(), plan.total);
  const std::optional<AnyResult> joined = CheckPieces(stream, draw, kMaxReplyBytes);
  if (!joined) return;
  CheckReply(request, ResponseIn(*joined, request));
  CHECK(!request.has_session() ||
        ResponseIn(*joined, request).SerializeAsString() == whole.SerializeAsString());
}

template <class Request, class Response>
void Fuzz(const Request& request, Response& response) {
  const absl::StatusOr<Plan> plan = Drawer::Check(request);
  if (!plan.ok()) return CheckRefusal(plan.status());
  if (plan->cost.work > kMostWork) return;
  if (const absl::Status status = drawer->Answer(request, *plan, response); !status.ok()) {
    return CheckRefusal(status);
  }
  CheckAnswer(request, *plan, response);
  if constexpr (requires { request.session(); }) CheckInPieces(request, *plan, response);
}

void Fuzz(const v1::StreamBytesRequest& request, v1::StreamBytesResponse&) {
  const absl::StatusOr<AnyRequest> draw = DrawOf(request);
  if (!draw.ok()) return CheckRefusal(draw.status());
  absl::StatusOr<ResultStream> stream = ResultStream::Open(*drawer, *draw, request.chunk_size());
  if (!stream.ok()) return CheckRefusal(stream.status());
  CHECK(request.unbounded() || stream->total() == request.size());
  CheckPieces(*stream, *draw, kPieceBytes);
}

void Fuzz(const v1::StreamDrawRequest& request, v1::StreamDrawResponse&) {
  absl::StatusOr<ResultStream> stream = ResultStream::Open(*drawer, request.draw());
  if (!stream.ok()) return CheckRefusal(stream.status());
  CheckPieces(*stream, request.draw(), kPieceBytes);
}

// Calls `use` with an empty request and an empty response of the input's RPC.
template <class Use>
void WithMessages(uint8_t rpc, Use use) {
  switch (rpc % 10) {
    case 0:
      return use(v1::GetBytesRequest(), v1::GetBytesResponse());
    case 1:
      return use(v1::StreamBytesRequest(), v1::StreamBytesResponse());
    case 2:
      return use(v1::ShuffleRequest(), v1::ShuffleResponse());
    case 3:
      return use(v1::SampleRequest(), v1::SampleResponse());
    case 4:
      return use(v1::GetNumbersRequest(), v1::GetNumbersResponse());
    case 5:
      return use(v1::GetTokensRequest(), v1::GetTokensResponse());
    case 6:
      return use(v1::PermuteRequest(), v1::PermuteResponse());
    case 7:
      return use(v1::AssignRequest(), v1::AssignResponse());
    case 8:
      return use(v1::BatchRequest(), v1::BatchResponse());
    default:
      return use(v1::StreamDrawRequest(), v1::StreamDrawResponse());
  }
}

std::string_view RequestOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data) + 1, size - 1};
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  // Protocol Buffers logs each string that is not UTF-8.
  absl::InitializeLog();
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  const char* keys = std::getenv("RANDEN_FUZZ_KEYS");
  CHECK(keys != nullptr) << "RANDEN_FUZZ_KEYS must name a key directory; ./dev fuzz sets it";
  const auto kernels = randen::AvailableKernels();
  randen::drawer = randen::NewDrawer(*kernels.back(), keys);
  randen::replica = randen::NewDrawer(*kernels[kernels.size() > 1 ? 1 : 0], keys);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return -1;
  randen::WithMessages(data[0], [&](auto request, auto&& response) {
    if (randen::ReadFromWire(randen::RequestOf(data, size), request))
      randen::Fuzz(request, response);
  });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::mt19937_64 random(seed);
  std::string mutated;
  if (size > 0 && random() % 4 != 0) {
    randen::WithMessages(data[0], [&](google::protobuf::Message&& request, const auto&) {
      if (!request.ParseFromString(randen::RequestOf(data, size))) return;
      randen::MutateMessage(request, random);
      mutated = request.SerializeAsString();
    });
  }
  if (mutated.empty() || mutated.size() >= max_size) return LLVMFuzzerMutate(data, size, max_size);
  return 1 + mutated.copy(reinterpret_cast<char*>(data) + 1, mutated.size());
}
