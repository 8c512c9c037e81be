#include "core/engine/key_grade.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <utility>

#include "core/engine/chacha.h"
#include "core/keys/hash.h"
#include "core/keys/secret.h"
#include "core/randen/dispatch.h"
#include "core/status_macros.h"

namespace randen {
namespace {

class ChaChaStream final : public Stream {
 public:
  explicit ChaChaStream(std::span<const uint8_t, 64> state) : Stream(BestKernel()) {
    std::memcpy(key_.bytes, state.data(), sizeof key_.bytes);
    std::memcpy(&nonce_, state.data() + sizeof key_.bytes, sizeof nonce_);
  }
  ~ChaChaStream() override { WipeStack(); }

  size_t segment_bytes() const override { return kSegmentBytes; }

  void Seek(uint64_t part, uint64_t offset) override {
    position_ = part * kSegmentsPerPart * kSegmentBytes + offset;
  }

  void Fill(std::span<uint8_t> out) override {
    ChaChaBytes(key_.bytes, nonce_, position_, out);
    position_ += out.size();
  }

 private:
  static constexpr size_t kSegmentBytes = 1 << 18;

  Key key_;
  uint64_t nonce_;
  uint64_t position_ = 0;
};

uint64_t CycleCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

}  // namespace

KeyGradeGenerator::KeyGradeGenerator(Entropy entropy) : entropy_(std::move(entropy)) {}

void KeyGradeGenerator::Mix(std::span<const uint8_t> secret) {
  Hash(state_->bytes, sizeof(State)).Field("mix").Bytes(secret).Finish(state_->bytes);
}

absl::StatusOr<std::unique_ptr<Stream>> KeyGradeGenerator::Open() {
  Key entropy;
  RANDEN_RETURN_IF_ERROR(entropy_(entropy.bytes));
  Hash(state_->bytes, sizeof(State))
      .Field("seed")
      .Bytes(entropy.bytes)
      .U64(CycleCounter())
      .U64(std::chrono::system_clock::now().time_since_epoch().count())
      .U64(++calls_)
      .U64(getpid())
      .U64(syscall(SYS_gettid))
      .Finish(state_->bytes);
  auto stream = std::make_unique<ChaChaStream>(state_->bytes);
  Hash(state_->bytes, sizeof(State)).Field("erase").Finish(state_->bytes);
  return stream;
}

absl::Status KeyGradeGenerator::Fill(std::span<uint8_t> out) {
  RANDEN_ASSIGN_OR_RETURN(const std::unique_ptr<Stream> stream, Open());
  stream->Fill(out);
  return absl::OkStatus();
}

absl::StatusOr<Key> KeyGradeGenerator::NewKey() {
  Key key;
  RANDEN_RETURN_IF_ERROR(Fill(key.bytes));
  return key;
}

}  // namespace randen
