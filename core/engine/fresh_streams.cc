#include "core/engine/fresh_streams.h"

#include <utility>

#include "core/engine/key_grade.h"
#include "core/engine/randen_stream.h"
#include "core/keys/hash.h"
#include "core/keys/secret.h"
#include "core/status_macros.h"

namespace randen {
namespace {

uint64_t NextEpoch() {
  static std::atomic<uint64_t> epochs = 0;
  return ++epochs;
}

}  // namespace

struct FreshStreams::ThreadEngine {
  ThreadEngine(uint64_t made_in, const Entropy& entropy) : epoch(made_in), key_grade(entropy) {}

  RoundKeys round_keys;
  Key secret;
  uint64_t epoch;
  KeyGradeGenerator key_grade;
};

FreshStreams::FreshStreams(const Kernel& kernel, Entropy entropy)
    : kernel_(kernel), entropy_(std::move(entropy)), epoch_(NextEpoch()) {}

void FreshStreams::Rekey(const Key* key) {
  Locked<Key> digest;
  if (key != nullptr) {
    digest = MakeLocked<Key>(Hash(key->bytes).Field("randen.v1 fresh").Finish<Key>());
    WipeStack();
  }
  const absl::MutexLock lock(mutex_);
  key_digest_ = std::move(digest);
  epoch_ = NextEpoch();
}

absl::StatusOr<std::shared_ptr<FreshStreams::ThreadEngine>> FreshStreams::EngineOfThisThread()
    const {
  thread_local std::shared_ptr<ThreadEngine> engine;
  const uint64_t epoch = epoch_;
  if (engine != nullptr && engine->epoch == epoch) return engine;

  engine = nullptr;
  Locked<ThreadEngine> made = MakeLocked<ThreadEngine>(epoch, entropy_);
  {
    const absl::MutexLock lock(mutex_);
    if (key_digest_ != nullptr) made->key_grade.Mix(key_digest_->bytes);
  }
  const auto round_key_bytes = BytesOf(made->round_keys).last<kRoundKeyBytes>();
  RANDEN_RETURN_IF_ERROR(made->key_grade.Fill(round_key_bytes));
  CopyToEveryLane(round_key_bytes, made->round_keys);
  RANDEN_RETURN_IF_ERROR(made->key_grade.Fill(made->secret.bytes));
  engine = std::move(made);
  return engine;
}

absl::StatusOr<std::unique_ptr<Stream>> FreshStreams::Open() const {
  RANDEN_ASSIGN_OR_RETURN(const auto engine, EngineOfThisThread());
  Key entropy;
  RANDEN_RETURN_IF_ERROR(entropy_(entropy.bytes));
  return std::make_unique<RandenStream>(
      kernel_, std::shared_ptr<const RoundKeys>(engine, &engine->round_keys),
      Hash(engine->secret.bytes).Bytes(entropy.bytes).Finish<DrawKey>());
}

absl::StatusOr<std::unique_ptr<Stream>> FreshStreams::OpenKeyGrade() const {
  RANDEN_ASSIGN_OR_RETURN(const auto engine, EngineOfThisThread());
  return engine->key_grade.Open();
}

}  // namespace randen
