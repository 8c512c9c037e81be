#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/sequence.h"
#include "client/cpp/transport.h"
#include "core/sampling/experiment.h"
#include "core/sampling/text.h"
#include "core/session/session.h"
#include "core/status_macros.h"

namespace randen {

enum class Replacement { kWithout, kWith };

class PerUnit;

// One draw of a session, or fresh results. Get it from a Client or a Cursor. It is an immutable
// value, which any thread may use. A result may have any size.
// A reply of the wrong mode or size is DATA_LOSS; other errors are the API's.
class Draw {
 public:
  Draw(std::shared_ptr<const Transport> transport, std::optional<Session> session)
      : transport_(std::move(transport)), session_(std::move(session)) {}

  // Empty if fresh.
  const std::optional<Session>& session() const { return session_; }

  // What replays this draw. TokenKind tells if it is safe to log. FAILED_PRECONDITION if fresh.
  absl::StatusOr<std::string> Token() const;

  absl::StatusOr<std::string> Bytes(uint64_t size, uint64_t offset = 0) const;
  // The same bytes as a stream, which resumes where it broke.
  Sequence<char> StreamBytes() const;
  // For cryptographic keys. Fresh only.
  Sequence<char> KeyGradeBytes() const;

  // From `min` to `max`, both included.
  Sequence<int64_t> Integers(int64_t min, int64_t max) const;
  // From `min` up to, but not including, `max`.
  Sequence<double> Uniform(double min = 0, double max = 1) const;
  Sequence<double> Normal(double mean = 0, double stddev = 1) const;
  Sequence<double> Exponential(double rate = 1) const;
  // 1 with probability `p`, else 0.
  Sequence<int64_t> Bernoulli(double p) const;

  // Any distribution, by its message, such as v1::GetNumbersRequest::Poisson. T is int64_t for
  // whole numbers, and double or float for reals. A vector is one value, and comes as its numbers
  // in turn.
  template <class T>
  Sequence<T> Numbers(const google::protobuf::Message& distribution) const;
  // The same, for a request that holds the distribution and perhaps parameters for `each` value,
  // or units. The sequence starts at the request's offset, and is as long as those lists. The
  // session is this draw's.
  template <class T>
  Sequence<T> Numbers(v1::GetNumbersRequest request) const;

  // The draws above, with a value for each of these ids, which are copied. It depends only on the
  // session, the id and its parameters. An integer stands for its decimal text. The session must be
  // at draw 0.
  PerUnit Per(std::span<const std::string_view> units) const;
  PerUnit Per(std::span<const int64_t> units) const;

  Sequence<std::string> Text(uint32_t length = 32,
                             std::string_view alphabet = Alphabet::kAlphanumeric) const;
  // Each of `symbols` is one letter, however many code points it has.
  Sequence<std::string> Text(uint32_t length, std::span<const std::string> symbols) const;
  // Without this overload, {"yes", "no"} would be taken for the two ends of an alphabet.
  Sequence<std::string> Text(uint32_t length, std::initializer_list<std::string> symbols) const {
    return Text(length, std::span(symbols));
  }
  Sequence<std::string> Uuids() const;

  // The indices below `size` in a random order.
  Sequence<uint64_t> ShuffledIndices(uint64_t size) const;
  // Indices below `population`, in the order drawn.
  Sequence<uint64_t> SampledIndices(uint64_t population,
                                    Replacement replacement = Replacement::kWithout) const;
  // Positions in `weights`. A daemon takes as many as fit in a request: about a million by default.
  Sequence<uint64_t> WeightedIndices(std::span<const double> weights,
                                     Replacement replacement = Replacement::kWithout) const;

  // The permutation that the session's path names. The session must be at draw 0.
  Sequence<uint64_t> Permutation(uint64_t size) const;
  // For each unit, the position of its arm in the experiment that the session's path names, or the
  // number of arms if no range holds it. The session must be at draw 0.
  absl::StatusOr<std::vector<uint64_t>> Assign(std::span<const std::string_view> units,
                                               std::span<const Experiment::Arm> arms) const;

  // The items stay here: only their number travels. After an error they are as they were.
  template <class T>
  absl::Status Shuffle(std::vector<T>& items) const {
    RANDEN_ASSIGN_OR_RETURN(const auto order, ShuffledIndices(items.size()).Take(items.size()));
    std::vector<T> shuffled;
    shuffled.reserve(items.size());
    for (const uint64_t index : order) shuffled.push_back(std::move(items[index]));
    items = std::move(shuffled);
    return absl::OkStatus();
  }

  // `weights` is empty, or has one for each item.
  template <class T>
  absl::StatusOr<std::vector<T>> Sample(const std::vector<T>& items, uint64_t count,
                                        Replacement replacement = Replacement::kWithout,
                                        std::span<const double> weights = {}) const {
    RANDEN_ASSIGN_OR_RETURN(const auto indices, Choose(items.size(), count, replacement, weights));
    std::vector<T> chosen;
    chosen.reserve(count);
    for (const uint64_t index : indices) chosen.push_back(items[index]);
    return chosen;
  }

  // The draw's first 32 bytes, as the key of a substream that core/sampling can read here. It is
  // for jobs whose input is too large to send.
  absl::StatusOr<NodeKey> LocalNode() const;

 private:
  friend PerUnit;

  // The sequence of `length` values that a request with no session or count asks for.
  template <class T>
  Sequence<T> Values(AnyRequest any, uint64_t length) const;

  absl::StatusOr<std::vector<uint64_t>> Choose(uint64_t population, uint64_t count,
                                               Replacement replacement,
                                               std::span<const double> weights) const;

  std::shared_ptr<const Transport> transport_;
  std::optional<Session> session_;
  // In a PerUnit, a request that has only the units.
  std::shared_ptr<const v1::GetNumbersRequest> units_;
};

// Get it from Draw::Per. Each sequence has a value for each unit.
class PerUnit : private Draw {
 public:
  using Draw::Bernoulli;
  using Draw::Exponential;
  using Draw::Integers;
  using Draw::Normal;
  using Draw::Numbers;
  using Draw::Uniform;

 private:
  friend Draw;
  PerUnit(const Draw& draw, v1::GetNumbersRequest units);
};

}  // namespace randen
