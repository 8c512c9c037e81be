// Drives core with no Protocol Buffers, so that it builds for any CPU. probe.py speaks for it.
//
//   probe kernels   lists the kernels that run here, slowest first
//   probe best      prints the kernel that "auto" stands for, and its samplers' instruction set
//   probe fork      prints a FreshEngine's next word in a child and in its parent, or its error
//   probe KERNEL    answers each line of its input with the result's bytes in hex
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <deque>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "core/draws/per_unit.h"
#include "core/engine/fresh_engine.h"
#include "core/engine/self_test.h"
#include "core/engine/substream.h"
#include "core/randen/vectorized.h"
#include "core/rng/c_api.h"
#include "core/sampling/experiment.h"
#include "core/sampling/integers.h"
#include "core/sampling/orders.h"
#include "core/sampling/text.h"
#include "core/sampling/weighted.h"
#include "core/sampling/weighted_subset.h"
#include "tests/long/cross/questions.h"

namespace randen {
namespace {

using questions::Bytes;
using questions::Integer;
using questions::List;
using questions::Number;
using questions::Real;

std::unique_ptr<Stream> OpenStream(const Kernel& kernel) {
  const std::string key_bytes = Bytes(), seed = Bytes(), exported = Bytes();
  Key key;
  key_bytes.copy(reinterpret_cast<char*>(key.bytes), Key::kSize);
  NodeKey node = RootNode(key_bytes.empty() ? nullptr : &key, seed);
  exported.copy(reinterpret_cast<char*>(node.bytes), NodeKey::kSize);
  for (const std::string& part : List(Bytes)) node = ChildNode(node, part);
  const Substream substream(kernel, node, Number() ? Generator::kTrivium : Generator::kRanden);
  const std::string purpose = Bytes();
  return substream.Open(purpose, Number());
}

std::vector<std::string_view> Views(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

absl::Status Assign(Stream& stream, std::span<uint32_t> out) {
  const std::vector<std::string> names = List(Bytes), units = List(Bytes);
  std::vector<Experiment::Arm> arms(names.size());
  for (size_t i = 0; i < arms.size(); ++i) {
    // A weight, or the ends of a range.
    const std::vector<double> share = List(Real);
    arms[i].name = names[i];
    if (share.size() == 1) arms[i].weight = share[0];
    if (share.size() == 2) arms[i].range = {share[0], share[1]};
  }
  const auto experiment = Experiment::Create(stream, arms);
  if (experiment.ok()) experiment->Assign(Views(units), out);
  return experiment.status();
}

std::string Answer(std::string_view sampler, Stream& stream) {
  const uint64_t offset = Number(), count = Number();
  std::string result;
  const auto array = [&]<class T>(T, size_t width = 1) {
    // Longer than any string that lies unaligned inside its object.
    result.reserve(count * width * sizeof(T) + 64);
    result.resize(count * width * sizeof(T));
    return std::span(reinterpret_cast<T*>(result.data()), count * width);
  };
  const auto append = [&](std::string_view token) { result.append(token).push_back('\n'); };
  if (sampler == "bytes") {
    stream.Seek(0, offset);
    stream.Fill(array(uint8_t()));
  } else if (sampler == "shuffle" || sampler == "permute" || sampler == "subset" ||
             sampler == "indices") {
    const auto draw = sampler == "shuffle"   ? DrawShuffle<uint64_t>
                      : sampler == "permute" ? DrawPermutation<uint64_t>
                      : sampler == "subset"  ? DrawSubset<uint64_t>
                                             : DrawIndices<uint64_t>;
    CHECK_OK(draw(stream, Number(), offset, array(uint64_t())));
  } else if (sampler == "weighted" || sampler == "race") {
    const auto draw = sampler == "race" ? DrawWeightedSubset<uint64_t> : DrawWeighted<uint64_t>;
    CHECK_OK(draw(stream, List(Real), offset, array(uint64_t())));
  } else if (sampler == "numbers" || sampler == "singles") {
    const questions::NumbersQuestion question;
    const std::vector<std::string> texts = List(Bytes);
    const std::vector<std::string_view> views = Views(texts);
    const std::vector<int64_t> integers = List(Integer);
    const Units units = texts.empty() ? Units(integers) : Units(views);
    const bool per_unit = units.size() > 0;
    const Numbers numbers = per_unit ? question.CheckForUnits(count) : question.Check(count);
    std::optional<UnitStream> of_units;
    Stream& source = per_unit ? of_units.emplace(stream, numbers, units) : stream;
    const size_t width = numbers.width();
    CHECK_OK(sampler == "singles" ? numbers.Draw(source, offset, array(0.0F, width))
             : numbers.distribution().gives_reals()
                 ? numbers.Draw(source, offset, array(0.0, width))
                 : numbers.Draw(source, offset, array(int64_t(), width)));
  } else if (sampler == "text" || sampler == "symbols") {
    const Alphabet alphabet =
        (sampler == "text" ? Alphabet::Parse(Bytes()) : Alphabet::FromSymbols(Views(List(Bytes))))
            .value();
    CHECK_OK(DrawText(stream, alphabet, Number(), offset, count, append));
  } else if (sampler == "uuid") {
    CHECK_OK(DrawUuids(stream, offset, count, append));
  } else {
    CHECK_EQ(sampler, "assign");
    CHECK_OK(Assign(stream, array(uint32_t())));
  }
  return result;
}

// Takes an Rng's steps through the C interface. Returns their values, and then the exported record.
std::string AnswerRng() {
  const std::string token = Bytes(), key = Bytes();
  RandenResult out = {};
  const auto text = [&] { return std::string(reinterpret_cast<char*>(out.data), out.size); };
  RandenRng* const rng = randen_rng_open(token.data(), token.size(),
                                         reinterpret_cast<const uint8_t*>(key.data()), &out);
  CHECK(rng != nullptr) << text();
  std::string result;
  for (uint64_t steps = Number(); steps > 0; --steps) {
    uint32_t name = 0;
    for (const std::string& part : List(Bytes)) {
      name = randen_rng_child(rng, name, part.data(), part.size(), &out);
    }
    const uint64_t kind = Number(), count = Number(), repeat = Number();
    std::vector<RandenArgument> arguments(Number());
    std::deque<std::vector<int64_t>> arrays;
    for (RandenArgument& argument : arguments) {
      argument.type = Number();
      argument.size = Number();
      const std::vector<int64_t>& words = arrays.emplace_back(List(Integer));
      argument.data = words.data();
      if (argument.type == RANDEN_INTEGER || argument.type == RANDEN_REAL) {
        argument.integer = words[0];
      }
    }
    for (uint64_t i = 0; i < repeat; ++i) {
      randen_rng_draw(rng, name, kind, count, arguments.data(), arguments.size(), &out);
      CHECK_EQ(out.code, RANDEN_OK) << text();
    }
    result += text();
  }
  randen_rng_record(rng, /*exported=*/1, &out);
  result += text();
  randen_rng_free(rng, &out);
  randen_result_clear(&out);
  return result;
}

void PrintBest() {
  const Vectors vectors = UsableVectors(BestKernel());
  std::cout << BestKernel().name << '\n'
            << (vectors == Vectors::k512   ? "AVX-512"
                : vectors == Vectors::k256 ? "AVX2"
                                           : "baseline")
            << '\n';
}

void PrintWordsAcrossAFork() {
  absl::StatusOr<FreshEngine> engine = FreshEngine::Create();
  if (!engine.ok()) {
    std::cout << engine.status() << '\n';
    return;
  }
  if (fork() != 0) wait(nullptr);
  std::cout << (*engine)() << '\n';
}

}  // namespace
}  // namespace randen

int main(int argc, char** argv) {
  CHECK_EQ(argc, 2);
  const std::string_view command = argv[1];
  if (command == "kernels") {
    for (const randen::Kernel* kernel : randen::AvailableKernels())
      std::cout << kernel->name << '\n';
  } else if (command == "best") {
    randen::PrintBest();
  } else if (command == "fork") {
    randen::PrintWordsAcrossAFork();
  } else {
    const randen::Kernel& kernel = *randen::FindKernel(command).value();
    CHECK_OK(randen::SelfTest(kernel));
    for (std::string sampler; std::cin >> sampler;) {
      const std::string result = sampler == "rng"
                                     ? randen::AnswerRng()
                                     : randen::Answer(sampler, *randen::OpenStream(kernel));
      std::cout << absl::BytesToHexString(result) << '\n';
    }
  }
}
