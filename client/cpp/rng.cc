#include "client/cpp/rng.h"

#include <algorithm>
#include <mutex>
#include <type_traits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/forks.h"
#include "core/keys/printable.h"

namespace randen {
namespace {

using List = std::initializer_list<Argument>;

template <class T>
absl::StatusOr<const RngKind*> KindGiving(std::string_view distribution) {
  const RngKind* const kind = RngKind::Find(distribution);
  if (kind == nullptr || kind->distribution == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no distribution \"", Printable(distribution), "\""));
  }
  if (kind->distribution->gives_reals() != std::is_floating_point_v<T>) {
    return absl::InvalidArgumentError(absl::StrCat(
        distribution, std::is_floating_point_v<T> ? " gives whole numbers: ask for int64_t"
                                                  : " gives reals: ask for double or float"));
  }
  return std::is_same_v<T, float> ? RngKind::Find(kind->id + kSingleKinds) : kind;
}

}  // namespace

bool IsDiverged(const absl::Status& status) {
  return status.code() == kDiverged && absl::StrContains(status.message(), "the replay diverged");
}

struct Rng::Shared {
  bool forked() const { return forks != Forks(); }

  // In a forked child, a thread that is gone may hold `mutex`. Nothing draws there, but writing a
  // record uses the state's scratch space.
  std::mutex& MutexToRead() { return forked() ? mutex_after_fork : mutex; }

  std::unique_ptr<RngState> state;
  const uint64_t forks = Forks();
  std::mutex mutex, mutex_after_fork;
};

Rng::Rng(std::unique_ptr<RngState> state) : Rng(std::make_shared<Shared>(), RngState::kRoot) {
  shared_->state = std::move(state);
}

absl::StatusOr<Rng> Rng::FromSeed(std::string_view seed) {
  return Open({.seed = std::string(seed)}, nullptr);
}

absl::StatusOr<Rng> Rng::Replay(std::string_view record, OnDivergence on_divergence) {
  RANDEN_ASSIGN_OR_RETURN(auto state,
                          RngState::OpenReplay(record, on_divergence == OnDivergence::kGoOn));
  return Rng(std::move(state));
}

absl::StatusOr<Rng> Rng::Open(const Session& session, const RngKey* key) {
  RANDEN_ASSIGN_OR_RETURN(auto state, RngState::Open(session, key));
  return Rng(std::move(state));
}

Rng Rng::Child(std::string_view name) const {
  // Its draws will fail, as this one's do.
  if (!name_.ok() || shared_->forked()) return *this;
  const std::scoped_lock lock(shared_->mutex);
  return {shared_, shared_->state->Child(*name_, name)};
}

absl::StatusOr<size_t> Rng::DrawInto(const RngCall& call, void* out) const {
  if (!name_.ok()) return name_.status();
  if (shared_->forked()) {
    return absl::FailedPreconditionError(
        "this Rng was made before a fork, and would repeat the parent's values: take a new one in "
        "each process");
  }
  const std::scoped_lock lock(shared_->mutex);
  return shared_->state->Draw(*name_, call, out);
}

template <class T>
absl::StatusOr<T> Rng::DrawOne(const RngKind& kind,
                               std::initializer_list<Argument> arguments) const {
  const absl::StatusOr<RngCall> call = RngCall::Of(kind, 1, arguments);
  if (!call.ok()) return call.status();
  if (call->dimension() != 0) {
    return absl::InvalidArgumentError(absl::StrCat(kind.name, " gives vectors: use Numbers"));
  }
  T value;
  RANDEN_RETURN_IF_ERROR(DrawInto(*call, &value).status());
  return value;
}

template <class Array>
absl::StatusOr<Array> Rng::DrawArray(const RngKind& kind, uint64_t count,
                                     std::initializer_list<Argument> arguments,
                                     std::optional<std::string_view> text) const {
  const absl::StatusOr<RngCall> call = RngCall::Of(kind, count, arguments, text);
  if (!call.ok()) return call.status();
  Array array(call->result_bytes() / sizeof(typename Array::value_type), 0);
  RANDEN_ASSIGN_OR_RETURN(const size_t size, DrawInto(*call, array.data()));
  if (kind.result == RngKind::Result::kTexts) array.resize(size - sizeof kTextEnd);
  return array;
}

absl::StatusOr<int64_t> Rng::Integer(int64_t min, int64_t max) const {
  static const RngKind& kind = *RngKind::Find("integer");
  return DrawOne<int64_t>(kind, {min, max});
}

absl::StatusOr<double> Rng::Uniform(double min, double max) const {
  static const RngKind& kind = *RngKind::Find("uniform");
  return DrawOne<double>(kind, {min, max});
}

absl::StatusOr<double> Rng::Normal(double mean, double stddev) const {
  static const RngKind& kind = *RngKind::Find("normal");
  return DrawOne<double>(kind, {mean, stddev});
}

absl::StatusOr<double> Rng::Exponential(double rate) const {
  static const RngKind& kind = *RngKind::Find("exponential");
  return DrawOne<double>(kind, {rate});
}

absl::StatusOr<bool> Rng::Bernoulli(double p) const {
  static const RngKind& kind = *RngKind::Find("bernoulli");
  RANDEN_ASSIGN_OR_RETURN(const int64_t value, DrawOne<int64_t>(kind, {p}));
  return value != 0;
}

template <DrawnNumber T>
absl::StatusOr<T> Rng::Number(std::string_view distribution,
                              std::initializer_list<Argument> arguments) const {
  RANDEN_ASSIGN_OR_RETURN(const RngKind* const kind, KindGiving<T>(distribution));
  return DrawOne<T>(*kind, arguments);
}

template <DrawnNumber T>
absl::StatusOr<std::vector<T>> Rng::Numbers(std::string_view distribution,
                                            std::initializer_list<Argument> arguments,
                                            uint64_t count) const {
  RANDEN_ASSIGN_OR_RETURN(const RngKind* const kind, KindGiving<T>(distribution));
  return DrawArray<std::vector<T>>(*kind, count, arguments);
}

template absl::StatusOr<int64_t> Rng::Number(std::string_view, List) const;
template absl::StatusOr<double> Rng::Number(std::string_view, List) const;
template absl::StatusOr<float> Rng::Number(std::string_view, List) const;
template absl::StatusOr<std::vector<int64_t>> Rng::Numbers(std::string_view, List, uint64_t) const;
template absl::StatusOr<std::vector<double>> Rng::Numbers(std::string_view, List, uint64_t) const;
template absl::StatusOr<std::vector<float>> Rng::Numbers(std::string_view, List, uint64_t) const;

absl::StatusOr<std::string> Rng::Bytes(uint64_t size) const {
  return DrawArray<std::string>(*RngKind::Find(kBytesKind), size, {});
}

absl::StatusOr<std::string> Rng::Text(uint32_t length, std::string_view alphabet) const {
  return DrawArray<std::string>(*RngKind::Find(kTextKind), 1, {int64_t{length}}, alphabet);
}

absl::StatusOr<std::string> Rng::Text(uint32_t length, std::span<const std::string> symbols) const {
  std::string joined;
  for (const std::string& symbol : symbols) joined.append(symbol).push_back(kTextEnd);
  if (symbols.empty() || std::ranges::count(joined, kTextEnd) != std::ssize(symbols)) {
    return absl::InvalidArgumentError("symbols is empty, or not UTF-8");
  }
  return DrawArray<std::string>(*RngKind::Find(kSymbolsKind), 1, {int64_t{length}}, joined);
}

absl::StatusOr<std::string> Rng::Uuid() const {
  return DrawArray<std::string>(*RngKind::Find(kUuidKind), 1, {});
}

absl::StatusOr<std::vector<uint64_t>> Rng::ShuffledIndices(uint64_t size) const {
  return DrawArray<std::vector<uint64_t>>(*RngKind::Find(kShuffleKind), size,
                                          {static_cast<int64_t>(size)});
}

absl::StatusOr<std::vector<uint64_t>> Rng::SampledIndices(uint64_t population, uint64_t count,
                                                          Replacement replacement,
                                                          std::span<const double> weights) const {
  const bool replace = replacement == Replacement::kWith;
  if (population > INT64_MAX) {
    return absl::InvalidArgumentError("an Rng's population must be below 2^63");
  }
  if (weights.empty()) {
    return DrawArray<std::vector<uint64_t>>(*RngKind::Find(replace ? kChoiceKind : kSampleKind),
                                            count, {static_cast<int64_t>(population)});
  }
  RANDEN_RETURN_IF_ERROR(CheckWeightForEach(weights, population));
  return DrawArray<std::vector<uint64_t>>(
      *RngKind::Find(replace ? kWeightedChoiceKind : kWeightedSampleKind), count, {weights});
}

absl::StatusOr<SessionEngine> Rng::Engine() const {
  RANDEN_ASSIGN_OR_RETURN(const RngCall call,
                          RngCall::Of(*RngKind::Find(kBytesKind), NodeKey::kSize, {}));
  Session session;
  RANDEN_RETURN_IF_ERROR(DrawInto(call, session.exported.emplace().bytes).status());
  return SessionEngine::Create(session);
}

const std::string& Rng::token() const { return shared_->state->token(); }

std::string Rng::record() const {
  const std::scoped_lock lock(shared_->MutexToRead());
  return shared_->state->Record();
}

std::string Rng::ExportRecord() const {
  const std::scoped_lock lock(shared_->MutexToRead());
  return shared_->state->Record(/*exported=*/true);
}

std::string Rng::commitment() const { return shared_->state->Commitment(); }

absl::Status Rng::Finish() const {
  const std::scoped_lock lock(shared_->MutexToRead());
  return shared_->state->Finish();
}

}  // namespace randen
