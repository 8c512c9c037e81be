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

absl::StatusOr<FreshStreams::ThreadEngine*> FreshStreams::EngineOfThisThread() const {
  thread_local Locked<ThreadEngine> engine;
  const uint64_t epoch = epoch_;
  if (engine != nullptr && engine->epoch == epoch) return engine.get();

  engine = nullptr;
  Locked<ThreadEngine> made = MakeLocked<ThreadEngine>(epoch, entropy_);
  {
    const absl::MutexLock lock(mutex_);
    if (key_digest_ != nullptr) made->key_grade.Mix(key_digest_->bytes);
  }
  RANDEN_RETURN_IF_ERROR(made->key_grade.Fill(BytesOf(made->round_keys)));
  RANDEN_RETURN_IF_ERROR(made->key_grade.Fill(made->secret.bytes));
  engine = std::move(made);
  return engine.get();
}

absl::StatusOr<std::unique_ptr<Stream>> FreshStreams::Open() const {
  RANDEN_ASSIGN_OR_RETURN(const ThreadEngine* engine, EngineOfThisThread());
  Key entropy;
  RANDEN_RETURN_IF_ERROR(entropy_(entropy.bytes));
  return std::make_unique<RandenStream>(
      kernel_, engine->round_keys,
      Hash(engine->secret.bytes).Bytes(entropy.bytes).Finish<DrawKey>());
}

absl::StatusOr<std::unique_ptr<Stream>> FreshStreams::OpenKeyGrade() const {
  RANDEN_ASSIGN_OR_RETURN(ThreadEngine * engine, EngineOfThisThread());
  return engine->key_grade.Open();
}

}  // namespace randen
