#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/draw.h"
#include "core/draws/draws.h"
#include "core/engine/session_engine.h"
#include "core/rng/rng_state.h"
#include "core/status_macros.h"

namespace randen {

// Whether a replay's draws differed from its record's. The code is ABORTED, but a request's handler
// may meet that code elsewhere too, as in a transaction.
bool IsDiverged(const absl::Status& status);

// What a distribution can give: int64_t for whole numbers, and double or float for reals.
template <class T>
concept DrawnNumber = std::same_as<T, int64_t> || std::same_as<T, double> || std::same_as<T, float>;

template <class T>
concept IndexedItems = std::ranges::random_access_range<T> && std::ranges::sized_range<T>;

// One request's generator: every call gives new values at once, and goes into its record. Get it
// from Client::rngs or Client::rng.
//
// Copies share one state, which is wiped after the last copy or child. Thread-safe, but a replay
// needs the same order of calls under each name: give each thread a child. In a forked child, draws
// fail with FAILED_PRECONDITION.
class Rng {
 public:
  enum class OnDivergence { kFail, kGoOn };

  // What Client::rng gives for {.seed = seed}, with no daemon: for tests.
  static absl::StatusOr<Rng> FromSeed(std::string_view seed);

  // Gives the values of an exported record again. A record whose token has no key id needs no
  // export.
  static absl::StatusOr<Rng> Replay(std::string_view record,
                                    OnDivergence on_divergence = OnDivergence::kFail);

  // `key` is as for RngState::Open.
  static absl::StatusOr<Rng> Open(const Session& session, const RngKey* key);

  // A named part, which goes on where it last was, and whose values don't depend on what other
  // names draw. If the name is not allowed, its draws fail.
  [[nodiscard]] Rng Child(std::string_view name) const;

  // From `min` to `max`, both included.
  absl::StatusOr<int64_t> Integer(int64_t min, int64_t max) const;
  // From `min` up to, but not including, `max`.
  absl::StatusOr<double> Uniform(double min = 0, double max = 1) const;
  absl::StatusOr<double> Normal(double mean = 0, double stddev = 1) const;
  absl::StatusOr<double> Exponential(double rate = 1) const;
  absl::StatusOr<bool> Bernoulli(double p) const;

  // Any distribution, with its arguments in order: Number<int64_t>("binomial", {20, 0.3}).
  template <DrawnNumber T>
  absl::StatusOr<T> Number(std::string_view distribution,
                           std::initializer_list<Argument> arguments = {}) const;
  // A vector is one value, and comes as its numbers in turn. An array for a parameter that is one
  // number has an entry for each value.
  template <DrawnNumber T>
  absl::StatusOr<std::vector<T>> Numbers(std::string_view distribution,
                                         std::initializer_list<Argument> arguments,
                                         uint64_t count) const;

  absl::StatusOr<std::string> Bytes(uint64_t size) const;
  absl::StatusOr<std::string> Text(uint32_t length = TokensDraw::kUsualLength,
                                   std::string_view alphabet = Alphabet::kAlphanumeric) const;
  // Each of `symbols` is one letter, however many code points it has.
  absl::StatusOr<std::string> Text(uint32_t length, std::span<const std::string> symbols) const;
  // Without this overload, {"yes", "no"} would be taken for the two ends of an alphabet.
  absl::StatusOr<std::string> Text(uint32_t length,
                                   std::initializer_list<std::string> symbols) const {
    return Text(length, std::span(symbols));
  }
  absl::StatusOr<std::string> Uuid() const;

  // The indices below `size` in a random order.
  absl::StatusOr<std::vector<uint64_t>> ShuffledIndices(uint64_t size) const;
  // Indices below `population`, in the order drawn. `weights` is empty, or has one for each.
  absl::StatusOr<std::vector<uint64_t>> SampledIndices(
      uint64_t population, uint64_t count, Replacement replacement = Replacement::kWithout,
      std::span<const double> weights = {}) const;

  // The record has the number of items, not the items. After an error they are as they were.
  template <IndexedItems Items, class T = std::ranges::range_value_t<Items>>
    requires std::is_assignable_v<std::ranges::range_reference_t<Items>, T>
  absl::Status Shuffle(Items&& items) const {
    RANDEN_ASSIGN_OR_RETURN(const auto order, ShuffledIndices(std::ranges::size(items)));
    std::vector<T> shuffled;
    shuffled.reserve(order.size());
    const auto first = std::ranges::begin(items);
    for (const uint64_t index : order) shuffled.push_back(std::ranges::iter_move(first + index));
    std::move(shuffled.begin(), shuffled.end(), first);
    return absl::OkStatus();
  }

  template <IndexedItems Items, class T = std::ranges::range_value_t<Items>>
  absl::StatusOr<std::vector<T>> Sample(const Items& items, uint64_t count,
                                        Replacement replacement = Replacement::kWithout,
                                        std::span<const double> weights = {}) const {
    RANDEN_ASSIGN_OR_RETURN(const auto indices,
                            SampledIndices(std::ranges::size(items), count, replacement, weights));
    std::vector<T> chosen;
    chosen.reserve(count);
    for (const uint64_t index : indices) chosen.push_back(std::ranges::begin(items)[index]);
    return chosen;
  }

  template <IndexedItems Items, class T = std::ranges::range_value_t<Items>>
  absl::StatusOr<T> Choice(const Items& items, std::span<const double> weights = {}) const {
    RANDEN_ASSIGN_OR_RETURN(
        const auto index, SampledIndices(std::ranges::size(items), 1, Replacement::kWith, weights));
    return T(std::ranges::begin(items)[index[0]]);
  }
  template <class T>
  absl::StatusOr<T> Choice(std::initializer_list<T> items,
                           std::span<const double> weights = {}) const {
    return Choice(std::span(items), weights);
  }

  // For libraries that take a standard generator. It replays, but the record shows only the 32
  // bytes that key it.
  absl::StatusOr<SessionEngine> Engine() const;

  // These are of the whole Rng, whichever child is asked.

  // Downstream services get children of this session, never the session itself.
  const std::string& token() const;
  // One line for a log, with the draws so far. It is as safe there as the token is.
  std::string record() const;
  // The record with the Rng's key. It is a secret, which replays this Rng and no other.
  std::string ExportRecord() const;
  // A hash of the key, to publish before a draw. The exported record proves the draw against it.
  std::string commitment() const;
  // Call it at the end of a replay. It fails if a draw diverged, or if recorded draws remain.
  absl::Status Finish() const;

 private:
  struct Shared;

  explicit Rng(std::unique_ptr<RngState> state);
  Rng(std::shared_ptr<Shared> shared, absl::StatusOr<RngState::NameId> name)
      : shared_(std::move(shared)), name_(std::move(name)) {}

  absl::StatusOr<size_t> DrawInto(const RngCall& call, void* out) const;
  template <class T>
  absl::StatusOr<T> DrawOne(const RngKind& kind, std::initializer_list<Argument> arguments) const;
  template <class Array>
  absl::StatusOr<Array> DrawArray(const RngKind& kind, uint64_t count,
                                  std::initializer_list<Argument> arguments,
                                  std::optional<std::string_view> text = std::nullopt) const;

  std::shared_ptr<Shared> shared_;
  absl::StatusOr<RngState::NameId> name_;
};

}  // namespace randen
