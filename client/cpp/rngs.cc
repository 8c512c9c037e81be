#include "client/cpp/rngs.h"

#include <sodium.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/client.h"
#include "client/cpp/forks.h"
#include "client/cpp/replies.h"

namespace randen {
namespace {

// The stock lasts this long at the recent rate of requests, within these bounds.
constexpr size_t kSecondsInStock = 10;
constexpr size_t kLeastInStock = 256;
constexpr size_t kMostInStock = 65536;
constexpr size_t kMostInBatch = 1024;
constexpr absl::Duration kLongestAttempt = absl::Seconds(5);
constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestPause = absl::Seconds(1);

// Unlike the usual clocks, this one is never set, and runs on while the machine sleeps.
absl::Duration Uptime() {
  timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  return absl::DurationFromTimespec(now);
}

// The seeds and keys of some Rngs, in pages that core dumps and forked children don't get.
class KeyBatch {
 public:
  struct Entry {
    char seed[kRngSeedSize];
    uint8_t key[RngKey::kSize];
  };

  explicit KeyBatch(size_t count) {
    const size_t bytes = count * sizeof(Entry);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED) << "out of memory";
    // Both are best effort. It is Stock::forked that keeps a child from using the keys.
    madvise(pages, bytes, MADV_WIPEONFORK);
    sodium_mlock(pages, bytes);
    unused = all_ = {static_cast<Entry*>(pages), count};
  }
  KeyBatch(const KeyBatch&) = delete;
  KeyBatch& operator=(const KeyBatch&) = delete;
  ~KeyBatch() {
    Wipe(unused.data(), unused.size_bytes());
    munmap(all_.data(), all_.size_bytes());
  }

  void Take(Session& session, RngKey& key) {
    session.seed.assign(unused[0].seed, kRngSeedSize);
    session.key_id = key_id;
    std::ranges::copy(unused[0].key, key.bytes);
    Wipe(unused.data(), sizeof(Entry));
    unused = unused.subspan(1);
  }

  const absl::Duration asked_at = Uptime();
  std::string key_id;
  std::span<Entry> unused;

 private:
  std::span<Entry> all_;
};

// Each batch opens a session, and so takes up the daemon's current key.
absl::Status Fill(const Transport& transport, bool needs_key, KeyBatch& batch) {
  v1::OpenSessionResponse opened;
  RANDEN_RETURN_IF_ERROR(transport.Call(v1::OpenSessionRequest(), opened));
  RANDEN_ASSIGN_OR_RETURN(const Session root, SessionFromProto(opened.session()));
  if (needs_key && root.key_id.empty()) {
    return absl::FailedPreconditionError(
        "the daemon had a key and now has none, so new records would not be safe to log");
  }
  batch.key_id = root.key_id;
  const WipedVector<char> seeds = RngSeeds(root.seed, batch.unused.size());
  const v1::Session common = SessionToProto(SessionOfRngKey(root));
  google::protobuf::Arena arena;
  auto& request = *google::protobuf::Arena::Create<v1::BatchRequest>(&arena);
  auto& response = *google::protobuf::Arena::Create<v1::BatchResponse>(&arena);
  for (const char* seed = seeds.data(); KeyBatch::Entry& entry : batch.unused) {
    std::copy_n(std::exchange(seed, seed + kRngSeedSize), kRngSeedSize, entry.seed);
    v1::GetBytesRequest& draw = *request.add_draws()->mutable_get_bytes();
    *draw.mutable_session() = common;
    draw.mutable_session()->set_seed(std::string_view(entry.seed, kRngSeedSize));
    draw.set_size(RngKey::kSize);
  }
  RANDEN_RETURN_IF_ERROR(transport.Call(request, response));
  RANDEN_RETURN_IF_ERROR(CheckReplySize(response.results_size(), batch.unused.size()));
  for (int i = 0; i < response.results_size(); ++i) {
    const AnyResult& result = response.results(i);
    if (result.has_error()) {
      return {static_cast<absl::StatusCode>(result.error().code()), result.error().message()};
    }
    RANDEN_RETURN_IF_ERROR(CheckMode(request.draws(i), result));
    RANDEN_RETURN_IF_ERROR(CheckReplySize(result.get_bytes().data().size(), RngKey::kSize));
    for (uint8_t* next = batch.unused[i].key;
         const auto part : result.get_bytes().data().Chunks()) {
      next = std::ranges::copy(part, next).out;
      // The reply is ours alone, and a Cord has no way to be wiped.
      Wipe(const_cast<char*>(part.data()), part.size());
    }
  }
  return absl::OkStatus();
}

// Whether waiting would not help.
bool IsRefusal(const absl::Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status) ||
         absl::IsFailedPrecondition(status) || absl::IsInvalidArgument(status) ||
         absl::IsUnimplemented(status) || absl::IsDataLoss(status);
}

}  // namespace

class Rngs::Stock {
 public:
  Stock(std::shared_ptr<const Transport> transport, const RngsOptions& options)
      : transport_(std::move(transport)), options_(options), thread_([this] { KeepFull(); }) {}

  ~Stock() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    wanted_.notify_one();
    thread_.join();
  }

  bool forked() const { return getpid() != process_ || Forks() != forks_; }

  absl::Status Take(Session& session, RngKey& key) {
    std::unique_lock lock(mutex_);
    const absl::Duration start = Uptime();
    for (absl::Duration now = start; DropExpired(now), batches_.empty(); now = Uptime()) {
      if (IsRefusal(last_error_) || now - start >= options_.timeout) {
        return {last_error_.ok() ? absl::StatusCode::kDeadlineExceeded : last_error_.code(),
                absl::StrCat("no key for an Rng is in hand, and none could be fetched: ",
                             last_error_.ok() ? "the daemon is too slow" : last_error_.message())};
      }
      wanted_.notify_one();
      Wait(fetched_, lock, start + options_.timeout - now);
    }
    batches_.front()->Take(session, key);
    if (batches_.front()->unused.empty()) batches_.pop_front();
    // The thread also looks once a second, which is enough at a low rate.
    if (++taken_this_second_ % (kLeastInStock / 4) == 0) wanted_.notify_one();
    return absl::OkStatus();
  }

 private:
  static void Wait(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
                   absl::Duration most) {
    condition.wait_for(lock, absl::ToChronoNanoseconds(std::min(most, kLongestPause)));
  }

  void DropExpired(absl::Duration now) {
    while (!batches_.empty() && now - batches_.front()->asked_at >= options_.max_age) {
      batches_.pop_front();
    }
  }

  // How many keys to fetch now. Those past half of their life don't count, so that the stock
  // doesn't expire in an outage that starts later.
  size_t Shortfall(absl::Duration now) {
    if (now - second_start_ >= absl::Seconds(1)) {
      second_start_ = now;
      taken_last_second_ = std::exchange(taken_this_second_, 0);
    }
    const size_t target =
        std::clamp(kSecondsInStock * std::max(taken_last_second_, taken_this_second_),
                   kLeastInStock, kMostInStock);
    size_t young = 0;
    for (const auto& batch : batches_) {
      if (now - batch->asked_at < options_.max_age / 2) young += batch->unused.size();
    }
    const size_t missing = target - std::min(target, young);
    return missing < std::min(target / 4, kMostInBatch) ? 0 : std::min(missing, kMostInBatch);
  }

  void KeepFull() {
    absl::Duration pause = kFirstPause, next_attempt;
    bool needs_key = false;
    for (std::unique_lock lock(mutex_); !closing_;) {
      const absl::Duration now = Uptime();
      DropExpired(now);
      const size_t count = Shortfall(now);
      if (count == 0 || now < next_attempt) {
        Wait(wanted_, lock, count == 0 ? options_.max_age / 8 : next_attempt - now);
        continue;
      }
      lock.unlock();
      auto batch = std::make_unique<KeyBatch>(count);
      absl::Status status = Fill(*transport_, needs_key, *batch);
      lock.lock();
      last_error_ = std::move(status);
      if (last_error_.ok()) {
        needs_key = !batch->key_id.empty();
        batches_.push_back(std::move(batch));
        pause = kFirstPause;
      } else {
        // The clock's low digits keep clients that failed together from coming back together.
        next_attempt = Uptime() + pause - pause * (absl::ToInt64Nanoseconds(now) % 997) / 2000;
        pause = std::min(2 * pause, kLongestPause);
      }
      fetched_.notify_all();
    }
  }

  const std::shared_ptr<const Transport> transport_;
  const RngsOptions options_;
  const pid_t process_ = getpid();
  const uint64_t forks_ = Forks();
  std::mutex mutex_;
  std::condition_variable wanted_, fetched_;
  // The oldest is first, and none is empty.
  std::deque<std::unique_ptr<KeyBatch>> batches_;
  absl::Status last_error_;
  absl::Duration second_start_;
  size_t taken_this_second_ = 0, taken_last_second_ = 0;
  bool closing_ = false;
  std::thread thread_;
};

Rngs::Rngs(std::shared_ptr<const Transport> transport, const RngsOptions& options)
    : transport_(std::move(transport)) {
  if (options.max_age < absl::Seconds(1)) {
    options_status_ = absl::InvalidArgumentError("max_age must be at least a second");
    return;
  }
  auto for_thread = transport_->WithoutRetries(kLongestAttempt);
  if (for_thread == nullptr) return;
  // In a forked child, the thread isn't there to be stopped.
  stock_ = {new Stock(std::move(for_thread), options), [](Stock* stock) {
              if (!stock->forked()) delete stock;
            }};
}

absl::StatusOr<Rng> Rngs::Next() const {
  RANDEN_RETURN_IF_ERROR(options_status_);
  // A client that can't be used after a fork says so itself.
  if (stock_ == nullptr || stock_->forked()) {
    const Client client(transport_);
    RANDEN_ASSIGN_OR_RETURN(const Session session, client.OpenSession());
    return client.rng(session);
  }
  Session session;
  RngKey key;
  RANDEN_RETURN_IF_ERROR(stock_->Take(session, key));
  return Rng::Open(session, &key);
}

}  // namespace randen
