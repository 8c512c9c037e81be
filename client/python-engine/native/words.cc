// The words behind a NumPy BitGenerator.
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "absl/log/check.h"
#include "client/python-engine/native/binding.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/forks.h"
#include "core/engine/entropy.h"
#include "core/engine/substream.h"
#include "core/randen/dispatch.h"

namespace randen::python {
namespace {

// Reads a node's stream of the purpose "numpy". NumPy calls it without the GIL, under the
// BitGenerator's lock, and keeps its address: so a new state is set in place.
class Words {
 public:
  Words() { Start(0); }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;
  ~Words() { Wipe(buffer_, sizeof buffer_); }

  static Ref Create(PyObject* capsule) {
    auto* const bitgen = static_cast<bitgen_t*>(PyCapsule_GetPointer(capsule, "BitGenerator"));
    if (bitgen == nullptr) return nullptr;
    Ref self = Make<Words>();
    bitgen->state = &Instance<Words>::Of(self.get());
    bitgen->next_uint64 = bitgen->next_raw = Next<uint64_t>;
    bitgen->next_uint32 = Next<uint32_t>;
    bitgen->next_double = [](void* words) {
      return static_cast<double>(Next<uint64_t>(words) >> 11) * 0x1p-53;
    };
    return self;
  }

  Ref GetState() {
    FollowFork();
    return Ref(Py_BuildValue("(NNNK)", NewBytes(key_.view()).release(),
                             PyBool_FromLong(generator_ == Generator::kTrivium),
                             PyBool_FromLong(fresh_),
                             static_cast<unsigned long long>(filled_ - unread())));
  }

  Ref SetState(PyObject* key_object, PyObject* trivium, PyObject* fresh, PyObject* offset_object) {
    const auto key = AsKey(key_object);
    const auto offset = AsInteger(offset_object);
    if (!key || !PyBool_Check(trivium) || !PyBool_Check(fresh) || !offset || *offset < 0) {
      return Raise(PyExc_ValueError, "a part of the state is of the wrong type or out of range");
    }
    key_ = *key;
    generator_ = trivium == Py_True ? Generator::kTrivium : Generator::kRanden;
    fresh_ = fresh == Py_True;
    Start(*offset);
    return None();
  }

 private:
  static constexpr size_t kRefillBytes = 16 * kStepBytes;

  // The stream's next 4 or 8 bytes.
  template <class Word>
  static Word Next(void* state) {
    Words& words = *static_cast<Words*>(state);
    if (words.unread() < sizeof(Word) || words.forks_ != forks.load(std::memory_order_relaxed))
        [[unlikely]] {
      return words.RefillAndTake<Word>();
    }
    return words.Take<Word>();
  }

  template <class Word>
  Word Take() {
    Word word;
    std::memcpy(&word, next_, sizeof word);
    next_ += sizeof word;
    return word;
  }

  template <class Word>
  [[gnu::noinline]] Word RefillAndTake() noexcept {
    FollowFork();
    if (unread() >= sizeof(Word)) return Take<Word>();
    if (stream_ == nullptr) {
      stream_ = Substream(BestKernel(), key_, generator_).Open("numpy", 0);
      stream_->Seek(0, filled_);
    }
    // What is left of the old bytes goes just before the new ones.
    const std::span<uint8_t> refill = std::span(buffer_).last(kRefillBytes);
    next_ = std::copy_backward(next_, std::cend(buffer_), refill.data());
    stream_->Fill(refill);
    filled_ += kRefillBytes;
    return Take<Word>();
  }

  size_t unread() const { return std::end(buffer_) - next_; }

  void FollowFork() {
    if (std::exchange(forks_, forks) == forks || !fresh_) return;
    // NumPy has no way to hear of an error, and repeating the parent's words would be worse.
    CHECK_OK(OsEntropy(key_.bytes));
    Start(0);
  }

  void Start(uint64_t offset) {
    stream_ = nullptr;
    filled_ = offset;
    next_ = std::end(buffer_);
    forks_ = forks;
  }

  const uint8_t* next_;
  uint64_t forks_;
  // The stream's offset just past the buffer.
  uint64_t filled_;
  // Null until the first word is needed.
  std::unique_ptr<Stream> stream_;
  NodeKey key_;
  Generator generator_ = Generator::kRanden;
  bool fresh_ = false;
  alignas(uint64_t) uint8_t buffer_[sizeof(uint64_t) + kRefillBytes];
};

Ref CountForks() { return Ref(PyLong_FromUnsignedLongLong(forks)); }

Ref ChildKey(PyObject* key_object, PyObject* name_object) {
  const auto key = AsKey(key_object);
  const auto name = AsText(name_object);
  if (!key || !name) return Raise(PyExc_ValueError, "expected a key of 32 bytes and a name");
  return NewBytes(ChildNode(*key, *name).view());
}

}  // namespace

bool AddWords(PyObject* module) {
  static PyMethodDef methods[] = {
      Def<&Words::GetState>("get_state"), Def<&Words::SetState>("set_state"), {}};
  static PyMethodDef functions[] = {Def<CountForks>("forks"), Def<ChildKey>("child_key"), {}};
  CHECK_EQ(pthread_atfork(nullptr, nullptr, [] { ++forks; }), 0);
  return PyModule_AddFunctions(module, functions) == 0 &&
         AddClass<Words>(module, "randen_engine._native.Words", methods,
                         Constructor<Words::Create>);
}

}  // namespace randen::python
