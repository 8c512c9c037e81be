// The C++ client's driver. drivers.py gives the format.
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cpp/client.h"

namespace randen {
namespace {

using Values = absl::StatusOr<std::string>;

template <class Words>
std::string AsBytes(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(words[0])};
}

template <class T>
Values AsBytes(const absl::StatusOr<std::vector<T>>& words) {
  if (!words.ok()) return words.status();
  return AsBytes(*words);
}

std::vector<std::string> Units(uint64_t count, int times = 1) {
  const auto letter = [](uint64_t i) { return static_cast<char>(33 + i % 90); };
  std::vector<std::string> units(count);
  for (uint64_t i = 0; i < count; ++i) {
    for (int n = 0; n < times; ++n) units[i] += {letter(i), letter(i / 90), letter(i / 8100)};
  }
  return units;
}

v1::BatchRequest BatchOf(const Session& session, std::string_view job, uint64_t count) {
  v1::BatchRequest batch;
  const auto at = [&](uint64_t draw, auto* request) {
    request->mutable_session()->set_seed(session.seed);
    request->mutable_session()->set_draw(draw);
    return request;
  };
  const auto add_bytes = [&](uint64_t draw, uint64_t size) {
    at(draw, batch.add_draws()->mutable_get_bytes())->set_size(size);
  };
  if (job == "two_assigns") {
    v1::AssignRequest* assign = at(0, batch.add_draws()->mutable_assign());
    for (const std::string& unit : Units(count)) assign->add_units(unit);
    for (const char* name : {"a", "b"}) {
      v1::AssignRequest::Arm* arm = assign->add_arms();
      arm->set_name(name);
      arm->set_weight(1);
    }
    *batch.add_draws()->mutable_assign() = *assign;
  } else if (job == "large_batch") {
    add_bytes(0, count);
    v1::GetNumbersRequest* numbers = at(1, batch.add_draws()->mutable_get_numbers());
    numbers->mutable_normal();
    numbers->set_count(count);
    add_bytes(2, count);
  } else {
    for (uint64_t draw = 0; draw < count; ++draw) add_bytes(draw, 8);
    if (job == "repeating_batch") add_bytes(0, 8);
  }
  return batch;
}

Values RunBatch(const Client& client, const v1::BatchRequest& batch) {
  RANDEN_ASSIGN_OR_RETURN(const v1::BatchResponse response, client.Batch(batch));
  std::string values;
  for (const auto& result : response.results()) {
    if (result.has_error()) return absl::UnknownError(result.error().message());
    values += std::string(result.get_bytes().data()) + AsBytes(result.get_numbers().reals()) +
              AsBytes(result.assign().indices());
  }
  return values;
}

Values NextChildren(const Client& client, const Session& session) {
  Cursor cursor(client, session);
  std::string values;
  for (int i = 0; i < 2; ++i) {
    RANDEN_ASSIGN_OR_RETURN(const Session child, cursor.NextChild());
    RANDEN_ASSIGN_OR_RETURN(const std::string bytes, client.With(child).Bytes(8));
    values += bytes;
  }
  return values;
}

Values RunJob(const Client& client, const Session& session, std::string_view job, uint64_t count) {
  const Draw draw = session.seed == "-" ? client.Fresh() : client.With(session);
  if (job == "bytes") return draw.Bytes(count);
  if (job == "normal") return AsBytes(draw.Normal().Take(count));
  if (job == "skipped") return AsBytes(draw.Normal().Take(count, 7));
  if (job == "choices") {
    return AsBytes(draw.WeightedIndices(std::vector{2., 3., 5.}, Replacement::kWith).Take(count));
  }
  if (job == "spread") {
    for (uint64_t i = 0; i < count; ++i) RANDEN_RETURN_IF_ERROR(draw.Bytes(1).status());
    return "";
  }
  if (job == "order") return AsBytes(draw.ShuffledIndices(count).Take(count));
  if (job == "subset") return AsBytes(draw.SampledIndices(uint64_t{1} << 40).Take(count));
  if (job == "weighted") return AsBytes(draw.WeightedIndices(std::vector(count, 1.0)).Take(1));
  if (job == "next_child") return NextChildren(client, session.At(count));
  if (job == "child") return client.With(session.At(count).Child("c")).Bytes(8);
  if (job == "uuids") {
    RANDEN_ASSIGN_OR_RETURN(const auto uuids, draw.Uuids().Take(count));
    return absl::StrJoin(uuids, "");
  }
  if (job == "each") {
    v1::GetNumbersRequest request;
    request.mutable_normal();
    v1::GetNumbersRequest::Column* means = request.add_each();
    means->set_parameter("mean");
    for (uint64_t i = 0; i < count; ++i) means->add_reals(static_cast<double>(i));
    return AsBytes(draw.Numbers<double>(request).Take(count));
  }
  if (job == "assign" || job == "long_assign") {
    const std::vector<std::string> units = Units(count, job == "assign" ? 1 : 1000);
    const Experiment::Arm arms[] = {{"a", 1}, {"b", 1}};
    return AsBytes(draw.Assign(std::vector<std::string_view>(units.begin(), units.end()), arms));
  }
  return RunBatch(client, BatchOf(session, job, count));
}

}  // namespace
}  // namespace randen

int main() {
  std::string address, seed, file, job;
  double seconds = 0;
  uint64_t count = 0;
  while (std::cin >> address >> seconds >> seed >> file >> job >> count) {
    const auto client = randen::Client::Connect(
        address, {.timeout = absl::Seconds(seconds), .round_robin = job == "spread"});
    const auto values =
        client.ok() ? randen::RunJob(*client, {.seed = seed}, job, count) : client.status();
    if (values.ok()) std::ofstream(file) << *values;
    std::cout << (values.ok() ? "ok" : "error " + values.status().ToString()) << '\n' << std::flush;
  }
}
