// Runs samplers in vector instructions. A sampler is written for one value, with no branches, and
// the compiler turns the loops here into vector code for each instruction set. Where the arguments
// were given once, it also moves the sampler's set-up out of the loop.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "core/distributions/arguments.h"
#include "core/engine/stream.h"
#include "core/randen/vectorized.h"

// Clang warns where a CPU has no vector instructions for a loop, but the scalar loop is right too.
#pragma clang diagnostic ignored "-Wpass-failed"

namespace randen {

// Calls `body(i)` for each i below `size`. No call may read what another writes.
template <class Body>
void ForEach(const Kernel& kernel, size_t size, const Body& body) {
  Vectorized(kernel, [&]() RANDEN_INLINE {
    // The compiler can keep local copies in registers.
    const Body copy = body;
    const size_t end = size;
#if !defined(__wasm__)
#pragma clang loop vectorize(assume_safety) interleave_count(4)
#endif
    for (size_t i = 0; i < end; ++i) copy(i);
  });
}

// The working memory of one draw: a stack of arrays, each with a lane for every value of a batch.
// It is wiped at the end.
class ArrayStack {
 public:
  // With fewer lanes, a pass over the rejected values would not fill its vectors. With more, the
  // arrays would not fit in the first-level cache.
  static constexpr size_t kMaxLanes = 512;

  ArrayStack(const Kernel& kernel, size_t values);
  ~ArrayStack();

  const Kernel& kernel() const { return kernel_; }

  void* Push();
  void Pop(size_t arrays = 1) { used_ -= arrays; }

 private:
  const Kernel& kernel_;
  size_t array_bytes_;
  std::unique_ptr<std::byte[]> memory_;
  std::byte* aligned_;
  size_t used_ = 0, most_used_ = 0;
};

// Holds one of the stack's arrays until it goes out of scope.
template <class T>
class Array {
 public:
  explicit Array(ArrayStack& scratch) : scratch_(scratch), data_(static_cast<T*>(scratch.Push())) {}
  Array(const Array&) = delete;
  ~Array() { scratch_.Pop(); }

  T* get() const { return data_; }

 private:
  ArrayStack& scratch_;
  T* data_;
};

// Some values that are drawn together. P are the types of the parameters.
template <class... P>
struct Batch {
  // Calls `body(i, the arguments of value i...)` for each value.
  template <class Body>
  void Each(const Body& body) const {
    std::apply(
        [&](const P*... p) {
          if (once) {
            ForEach(scratch.kernel(), size,
                    [body, ... number = *p](size_t i) RANDEN_INLINE { body(i, number...); });
          } else {
            ForEach(scratch.kernel(), size,
                    [body, p...](size_t i) RANDEN_INLINE { body(i, p[i]...); });
          }
        },
        arguments);
  }

  // Writes `function(seed, arguments...)` for each value.
  template <class Number, class Function>
  void Map(Number* out, const Function& function) const {
    Each([out, function, seeds = seeds](size_t i, P... p)
             RANDEN_INLINE { out[i] = function(seeds[i], p...); });
  }

  // The same values, with one of their parameters.
  template <size_t kIndex>
  Batch<double> Only() const {
    return {scratch, size, seeds, once, {std::get<kIndex>(arguments)}};
  }

  ArrayStack& scratch;
  size_t size;
  // Each value's word of the stream.
  const uint64_t* seeds;
  // Whether all values share their arguments, which then point to one number each.
  bool once;
  std::tuple<const P*...> arguments;
};

// Reads the words of a sequence in which each value has the same number of them.
class FixedWords {
 public:
  FixedWords(Stream& stream, uint64_t offset, size_t value_bytes = sizeof(uint64_t))
      : stream_(stream), next_(offset), value_bytes_(value_bytes) {}

  void Read(void* out, size_t values);

 private:
  Stream& stream_;
  uint64_t next_;
  size_t value_bytes_;
  bool started_ = false;
};

namespace internal {

// One parameter's arguments, a batch at a time. If another parameter has a column, this one's
// single number is repeated to match.
template <class T>
class BatchedColumn {
 public:
  BatchedColumn(ArrayStack& scratch, const Arguments& arguments, size_t parameter)
      : column_(arguments.column<T>(parameter)), repeated_(scratch) {
    if (column_.each || arguments.once()) return;
    std::fill_n(repeated_.get(), std::min(arguments.count, ArrayStack::kMaxLanes), column_[0]);
    column_.data = repeated_.get();
  }

  const T* From(size_t first) const { return column_.data + (column_.each ? first : 0); }

 private:
  Column<T> column_;
  Array<T> repeated_;
};

}  // namespace internal

// Cuts a draw into batches that have no seeds, and calls `body(batch, index of its first value)`.
template <class... P, class Body>
void InBatches(const Kernel& kernel, const Arguments& arguments, Body body) {
  ArrayStack scratch(kernel, arguments.count);
  const auto run = [&](const internal::BatchedColumn<P>&... columns) {
    for (size_t first = 0; first < arguments.count; first += ArrayStack::kMaxLanes) {
      const size_t size = std::min(arguments.count - first, ArrayStack::kMaxLanes);
      body(Batch<P...>{scratch, size, nullptr, arguments.once(), {columns.From(first)...}}, first);
    }
  };
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    run(internal::BatchedColumn<P>(scratch, arguments, kIndex)...);
  }(std::index_sequence_for<P...>());
}

// Draws a sequence in which each value has one word, its seed. `draw(batch, out)` does a batch.
template <class... P, class Number, class Draw>
absl::Status DrawFromSeeds(Stream& stream, const Arguments& arguments, uint64_t offset,
                           std::span<Number> out, Draw&& draw) {
  FixedWords words(stream, offset);
  InBatches<P...>(stream.kernel(), arguments, [&](Batch<P...> batch, size_t first) {
    const Array<uint64_t> seeds(batch.scratch);
    words.Read(seeds.get(), batch.size);
    batch.seeds = seeds.get();
    draw(batch, out.data() + first);
  });
  return absl::OkStatus();
}

// The same, for a value that is `function(seed, arguments...)`.
template <class... P, class Number, class Function>
absl::Status MapSeeds(Stream& stream, const Arguments& arguments, uint64_t offset,
                      std::span<Number> out, Function function) {
  return DrawFromSeeds<P...>(
      stream, arguments, offset, out,
      [&](const Batch<P...>& batch, Number* to) { batch.Map(to, function); });
}

// The first value for which `is_valid(its arguments)` is false, or SIZE_MAX.
template <class... P, class IsValid>
size_t FirstInvalid(const Arguments& arguments, IsValid is_valid) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const std::tuple columns = {arguments.column<P>(kIndex)...};
    for (size_t i = 0, end = arguments.once() ? 1 : arguments.count; i < end; ++i) {
      if (!is_valid(std::get<kIndex>(columns)[i]...)) return i;
    }
    return SIZE_MAX;
  }(std::index_sequence_for<P...>());
}

}  // namespace randen
