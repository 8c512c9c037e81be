// `randen bench`: what to ask a daemon for, and the report.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/global_options.h"
#include "client/cli/load.h"
#include "client/cli/output.h"
#include "core/requests/limits.h"
#include "core/requests/rpcs.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

using google::protobuf::MessageLite;

// What `sample` draws from and `permute` permutes.
constexpr uint64_t kPopulation = 1'000'000'000;

struct Kind {
  std::string_view name;
  std::string_view method;
  uint64_t usual_size;
  // Fills in a request of that size, and returns it.
  const MessageLite& (*fill)(AnyRequest&, uint64_t size, const v1::Session*);
  // The session's path names the result, so it needs a session and takes no draw number.
  bool named_by_path = false;
};

template <class Request>
Request& InSession(Request* request, const v1::Session* session) {
  if (session != nullptr) *request->mutable_session() = *session;
  if constexpr (requires { request->set_packed(true); }) request->set_packed(true);
  return *request;
}

const MessageLite& FillBytes(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_get_bytes(), session).set_size(size);
  return any.get_bytes();
}

const MessageLite& FillShuffle(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_shuffle(), session).set_size(size);
  return any.shuffle();
}

const MessageLite& FillSample(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_sample(), session).set_count(size);
  any.mutable_sample()->set_population(kPopulation);
  return any.sample();
}

const MessageLite& FillNumbers(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_get_numbers(), session).set_count(size);
  any.mutable_get_numbers()->mutable_normal();
  return any.get_numbers();
}

const MessageLite& FillTokens(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_get_tokens(), session).set_count(size);
  any.mutable_get_tokens()->mutable_text();
  return any.get_tokens();
}

const MessageLite& FillPermute(AnyRequest& any, uint64_t size, const v1::Session* session) {
  InSession(any.mutable_permute(), session).set_count(size);
  any.mutable_permute()->set_size(kPopulation);
  return any.permute();
}

const MessageLite& FillAssign(AnyRequest& any, uint64_t size, const v1::Session* session) {
  v1::AssignRequest& request = InSession(any.mutable_assign(), session);
  for (uint64_t i = 0; i < size; ++i) request.add_units(absl::StrCat("user-", i));
  for (const std::string_view name : {"control", "treatment"}) {
    v1::AssignRequest::Arm& arm = *request.add_arms();
    arm.set_name(name);
    arm.set_weight(1);
  }
  return request;
}

constexpr Kind kKinds[] = {
    {"bytes", "GetBytes", 32, FillBytes},
    {"stream", "StreamBytes", 64 << 20, nullptr},
    {"shuffle", "Shuffle", 52, FillShuffle},
    {"sample", "Sample", 10, FillSample},
    {"numbers", "GetNumbers", 1000, FillNumbers},
    {"tokens", "GetTokens", 1, FillTokens},
    {"permute", "Permute", 1000, FillPermute, true},
    {"assign", "Assign", 1, FillAssign, true},
};

struct Job {
  const Kind* kind = nullptr;
  uint64_t size = 0;
  // Draws in a Batch, or 0 for plain calls.
  uint64_t batch = 0;
};

absl::StatusOr<Job> ChosenJob(const CommandLine& arguments) {
  const std::string_view name = arguments.Text("call").value_or("bytes");
  Job job = {.kind = std::ranges::find(kKinds, name, &Kind::name)};
  if (job.kind == std::end(kKinds)) return UsageError(absl::StrCat("unknown --call ", Quote(name)));
  RANDEN_ASSIGN_OR_RETURN(job.size, arguments.Size("size", job.kind->usual_size));
  RANDEN_ASSIGN_OR_RETURN(job.batch, arguments.Count("batch", 0));
  if (job.kind->fill == nullptr) {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("batch", "can't hold streams"));
  } else if (job.batch > kMaxBatchDraws || job.size > kMaxBytes ||
             job.size * job.batch > kMaxBytes) {
    return UsageError(absl::StrCat("one call holds at most ", kMaxBatchDraws, " draws, and ",
                                   kMaxBytes, " bytes or values"));
  }
  return job;
}

// Sets the load's method and request, and sees one of its draws succeed: errors inside the reply to
// a Batch would otherwise be timed as results.
absl::Status PrepareRequest(const Job& job, const Client& client, std::optional<Session> session,
                            Load& load) {
  if (job.kind->named_by_path && !session) {
    RANDEN_ASSIGN_OR_RETURN(session, client.OpenSession());
  }
  v1::Session proto = SessionToProto(session.value_or(Session()));
  const v1::Session* const in_session = session ? &proto : nullptr;
  load.method = job.kind->method;
  load.streaming = job.kind->fill == nullptr;
  if (load.streaming) {
    v1::StreamBytesRequest request;
    InSession(&request, in_session).set_size(job.size);
    load.request = request.SerializeAsString();
    return (session ? client.With(*session) : client.Fresh()).Bytes(0).status();
  }
  v1::BatchRequest batch;
  load.request = job.kind->fill(*batch.add_draws(), job.size, in_session).SerializeAsString();
  RANDEN_ASSIGN_OR_RETURN(const v1::BatchResponse trial, client.Batch(batch));
  const v1::BatchResponse::Error& error = trial.results(0).error();
  RANDEN_RETURN_IF_ERROR(
      absl::Status(static_cast<absl::StatusCode>(error.code()), error.message()));
  if (job.batch == 0) return absl::OkStatus();
  for (uint64_t i = 1; i < job.batch; ++i) {
    if (!job.kind->named_by_path) proto.set_draw(proto.draw() + 1);
    job.kind->fill(*batch.add_draws(), job.size, in_session);
  }
  load.method = "Batch";
  load.request = batch.SerializeAsString();
  return absl::OkStatus();
}

absl::StatusOr<Load> ChosenPace(const CommandLine& arguments) {
  Load load;
  constexpr uint64_t kMostInFlight = 100'000;
  RANDEN_ASSIGN_OR_RETURN(load.in_flight, arguments.Count("in-flight", 1));
  RANDEN_ASSIGN_OR_RETURN(load.most_calls, arguments.Count("calls", UINT64_MAX));
  const double usual = arguments.Has("calls") ? std::numeric_limits<double>::infinity() : 3;
  RANDEN_ASSIGN_OR_RETURN(const double seconds, arguments.Real("duration", usual));
  load.duration = absl::Seconds(seconds);
  if (load.in_flight == 0 || load.in_flight > kMostInFlight) {
    return UsageError(absl::StrCat("--in-flight must be from 1 to ", kMostInFlight));
  }
  if (seconds <= 0 || load.most_calls == 0)
    return UsageError("--duration and --calls must be above 0");
  return load;
}

std::string Report(const Job& job, const Load& load, const LoadResult& result, bool json) {
  const uint64_t draws = result.calls * std::max<uint64_t>(job.batch, 1);
  const auto micros = [&](double fraction) { return 1e6 * result.latencies.Quantile(fraction); };
  if (json) {
    return absl::StrFormat(
        R"({"call": "%s", "size": %d, "batch": %d, "in_flight": %d, "calls": %d, "draws": %d, )"
        R"("refused": %d, "bytes": %d, "seconds": %.6f, "cpu_seconds": %.6f, "latency_us": )"
        R"({"p50": %.1f, "p90": %.1f, "p99": %.1f, "p999": %.1f, "max": %.1f}})"
        "\n",
        job.kind->name, job.size, job.batch, load.in_flight, result.calls, draws, result.refused,
        result.reply_bytes, result.seconds, result.cpu_seconds, micros(0.5), micros(0.9),
        micros(0.99), micros(0.999), micros(1));
  }
  return absl::StrFormat(
      "%s of size %d, %d in flight: %d calls in %.2f s, %d refused\n"
      "rate:    %.0f calls/s, %.0f draws/s, %.1f MB/s\n"
      "latency: p50 %.0f us, p90 %.0f us, p99 %.0f us, p99.9 %.0f us, max %.0f us\n"
      "client:  %.0f%% of a core\n",
      job.batch == 0 ? load.method : absl::StrCat("Batch of ", job.batch, " ", job.kind->method),
      job.size, load.in_flight, result.calls, result.seconds, result.refused,
      result.calls / result.seconds, draws / result.seconds,
      result.reply_bytes / result.seconds / 1e6, micros(0.5), micros(0.9), micros(0.99),
      micros(0.999), micros(1), 100 * result.cpu_seconds / result.seconds);
}

absl::Status Bench(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const Job job, ChosenJob(arguments));
  RANDEN_ASSIGN_OR_RETURN(Load load, ChosenPace(arguments));
  RANDEN_ASSIGN_OR_RETURN(const std::optional<Server> server, ChosenServer(arguments));
  if (!server) return UsageError("--server is required");
  RANDEN_ASSIGN_OR_RETURN(std::optional<Session> session, ChosenSession(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Client client, ChosenClient(arguments));
  RANDEN_RETURN_IF_ERROR(PrepareRequest(job, client, std::move(session), load));
  RANDEN_ASSIGN_OR_RETURN(const LoadResult result, RunLoad(*server, load));
  return Print(Report(job, load, result, arguments.Has("json")));
}

}  // namespace

Command BenchCommand() {
  return {
      .name = "bench",
      .operands = "--server ADDR",
      .summary = "measure a daemon's rate and latency",
      .details =
          "It repeats one call, fresh or in the session given, over one connection to each\n"
          "daemon. KIND is bytes, stream, shuffle, sample, numbers, tokens, permute or assign.",
      .options = {{"call", 0, "KIND", "what to ask for (default: bytes)"},
                  {"size", 0, "N", "bytes, values or units a draw (default: 32 for bytes)"},
                  {"batch", 0, "N", "put N such draws in each call, as a Batch"},
                  {"in-flight", 0, "N", "calls to keep going at once (default: 1)"},
                  {"duration", 0, "SECONDS", "start calls for this long (default: 3)"},
                  {"calls", 0, "N", "stop after N calls"},
                  {"json", 0, "", "write one JSON object"}},
      .run = Bench,
  };
}

}  // namespace randen::cli
