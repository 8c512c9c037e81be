// Filling a buffer: each kernel beside its AES unit's limit, and beside other generators.
#include <immintrin.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <sodium.h>

#include <memory>
#include <random>
#include <span>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "core/engine/entropy.h"
#include "core/engine/fresh_streams.h"
#include "core/engine/key_grade.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"
#include "tests/tools/bench/measure.h"
#include "tests/tools/bench/pcg64.h"

namespace randen::bench {
namespace {

// Randen takes 272 AES rounds for 240 bytes. This does as many for `bytes`, in 12 chains that
// never wait for each other or for memory.
#define RANDEN_AES_LIMIT(Name, isa, Vector, aesenc)                        \
  [[gnu::target(isa)]] void Name(size_t bytes) {                           \
    Vector chain[12] = {}, key = {};                                       \
    for (size_t done = 0; done < bytes * 272 / 15; done += sizeof chain) { \
      _Pragma("GCC unroll 12") for (size_t i = 0; i < 12; ++i) {           \
        Vector next = aesenc(chain[i], key);                               \
        asm volatile("" : "+v"(next));                                     \
        chain[i] = next;                                                   \
      }                                                                    \
    }                                                                      \
  }
RANDEN_AES_LIMIT(Limit128, "aes", __m128i, _mm_aesenc_si128)
RANDEN_AES_LIMIT(Limit256, "vaes,avx2", __m256i, _mm256_aesenc_epi128)
RANDEN_AES_LIMIT(Limit512, "vaes,avx512f", __m512i, _mm512_aesenc_epi128)

auto LimitOf(const Kernel& kernel) {
  return &kernel == &kAesniKernel     ? Limit128
         : &kernel == &kVaes256Kernel ? Limit256
         : &kernel == &kVaes512Kernel ? Limit512
                                      : nullptr;
}

Contender Ours(std::string who, const Kernel& kernel, std::span<uint8_t> buffer) {
  std::shared_ptr<Stream> stream = Substream(kernel, RootNode(nullptr, "bench")).Open("bytes", 0);
  return {std::move(who), [=] { stream->Fill(buffer); }};
}

Contender Cipher(std::string who, const EVP_CIPHER* cipher, std::span<uint8_t> buffer) {
  std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  const uint8_t key[32] = {1};
  CHECK_EQ(EVP_EncryptInit(context.get(), cipher, key, key), 1);
  return {std::move(who), [=] {
            int size = 0;
            EVP_EncryptUpdate(context.get(), buffer.data(), &size, buffer.data(), buffer.size());
          }};
}

template <class Engine>
Contender Words(std::string who, std::span<uint64_t> words) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  return {std::move(who), [words, engine = Engine()]() mutable {
            for (uint64_t& word : words) word = engine();
          }};
}

void CompareKernels(std::span<uint8_t> buffer) {
  for (const Kernel* kernel : AvailableKernels()) {
    std::vector<Contender> contenders = {Ours("randen", *kernel, buffer)};
    if (const auto limit = LimitOf(*kernel)) {
      contenders.push_back({"AES limit", [=] { limit(buffer.size()); }});
    }
    Compare("kernel", kernel->name, buffer.size(), "byte", contenders);
  }
}

void ComparePeers(std::string_view name, std::span<uint64_t> words) {
  const std::span<uint8_t> buffer(reinterpret_cast<uint8_t*>(words.data()), words.size_bytes());
  Compare("fill", name, buffer.size(), "byte",
          {Ours("randen", BestKernel(), buffer),
           Cipher("OpenSSL AES-128-CTR", EVP_aes_128_ctr(), buffer),
           Cipher("OpenSSL ChaCha20", EVP_chacha20(), buffer),
           {"OpenSSL RAND_bytes", [=] { RAND_bytes(buffer.data(), buffer.size()); }},
           Words<std::mt19937_64>("mt19937_64", words),
           Words<Pcg64>("PCG64", words),
           {"getrandom", [=] { CHECK_OK(OsEntropy(buffer)); }}});
}

void CompareSetUp() {
  uint8_t out[32] = {};
  const FreshStreams fresh;
  const Substream substream(BestKernel(), RootNode(nullptr, "bench"));
  const auto draw = [&](std::string_view name, std::function<void()> run) {
    Compare("new draw of 32 bytes", name, 1, "draw", {{"randen", std::move(run)}});
  };
  draw("fresh", [&] { (*fresh.Open())->Fill(out); });
  draw("key-grade", [&] { (*fresh.OpenKeyGrade())->Fill(out); });

  // What the stream format demands of libsodium and the kernel, with nothing allocated or wiped.
  uint8_t key[32] = {}, round_key_bytes[kRoundKeyBytes];
  const auto round_keys = std::make_unique<RoundKeys>();
  Lanes lanes = {};
  const auto hash = [&](size_t key_size) {
    crypto_generichash_blake2b(key, sizeof key, out, sizeof out, key, key_size);
  };
  const auto next_floor = [&, &kernel = BestKernel()] {
    hash(sizeof key);
    kernel.generate(*round_keys, lanes, nullptr, 2);
  };
  const auto first_floor = [&] {
    hash(0);
    hash(sizeof key);
    crypto_stream_chacha20_ietf(round_key_bytes, kRoundKeyBytes, out, key);
    next_floor();
  };
  constexpr char kFloor[] = "the format's hashes and ciphers alone";
  Compare("new draw of 32 bytes", "next of a session", 1, "draw",
          {{"randen", [&] { substream.Open("bytes", 1)->Fill(out); }}, {kFloor, next_floor}});
  const auto first = [&] {
    Substream(BestKernel(), RootNode(nullptr, "bench")).Open("bytes", 0)->Fill(out);
  };
  Compare("new draw of 32 bytes", "first of a session", 1, "draw",
          {{"randen", first}, {kFloor, first_floor}});
}

// `work(n)` does n fills' worth.
void CompareThreads(std::string_view name, size_t fill_bytes, std::function<void(size_t)> work) {
  constexpr size_t kFills = 10'000;
  Compare("two threads", name, fill_bytes * kFills, "byte",
          {{"randen",
            [&] {
              const std::jthread other(work, kFills / 2);
              work(kFills / 2);
            }},
           {"one thread", [&] { work(kFills); }}});
}

void CompareThreads() {
  constexpr size_t kBytes = 255 << 10;
  const FreshStreams fresh;
  CompareThreads("fresh fills", kBytes, [&](size_t fills) {
    std::vector<uint8_t> buffer(kBytes);
    while (fills-- > 0) (*fresh.Open())->Fill(buffer);
  });
  if (const auto limit = LimitOf(BestKernel())) {
    CompareThreads("the AES limit alone", kBytes, [&](size_t fills) { limit(fills * kBytes); });
  }
}

void Run() {
  struct alignas(64) Memory {
    uint64_t words[(64 << 20) / 8];
  };
  const auto memory = std::make_unique<Memory>();
  const std::span<uint64_t> words(memory->words);
  CompareKernels({reinterpret_cast<uint8_t*>(words.data()), 255 << 10});
  ComparePeers("255 KiB", words.first((255 << 10) / 8));
  ComparePeers("1,000 bytes", words.first(125));
  ComparePeers("64 MiB", words);
  CompareSetUp();
  CompareThreads();
}

}  // namespace
}  // namespace randen::bench

int main() { randen::bench::Run(); }
