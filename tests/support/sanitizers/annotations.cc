// TSan can't see what Abseil's Mutex and gRPC's batches order, since those libraries are not
// instrumented. These definitions stand in front of the libraries' and tell it.
#if __has_feature(thread_sanitizer)

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include "absl/base/dynamic_annotations.h"
#include "absl/synchronization/mutex.h"

#define RANDEN_SYMBOL(name) "_ZN4absl12" ABSL_INTERNAL_INLINE_NAMESPACE_STR name
#define RANDEN_TIMEOUT "NS0_24synchronization_internal13KernelTimeoutE"

namespace {

enum Effect { kTakes = 1, kGivesUp = 2, kWaits = kTakes | kGivesUp };

// Each caller has its own Unique, and so looks its symbol up once.
template <Effect kEffect, class Result = void, class Unique = decltype([] {}), class... Args>
Result CallLibrary(const char* symbol, absl::Mutex* mutex, Args... args) {
  static const auto function = reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, symbol));
  // The library evaluates our Conditions with the mutex held, where TSan takes it for free.
  struct Inside {
    explicit Inside(absl::Mutex* mutex) : mutex(mutex) {
      if (kEffect & kGivesUp) __tsan_release(mutex);
      ABSL_ANNOTATE_IGNORE_READS_BEGIN();
    }
    ~Inside() {
      ABSL_ANNOTATE_IGNORE_READS_END();
      if (kEffect & kTakes) __tsan_acquire(mutex);
    }
    absl::Mutex* mutex;
  } const inside(mutex);
  return function(args...);
}

}  // namespace

namespace absl {
ABSL_NAMESPACE_BEGIN

using synchronization_internal::KernelTimeout;

// A release build of the library leaves it out.
void Mutex::Dtor() {}

void Mutex::lock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  CallLibrary<kTakes>(RANDEN_SYMBOL("5Mutex4lockEv"), this, this);
}

void Mutex::unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  CallLibrary<kGivesUp>(RANDEN_SYMBOL("5Mutex6unlockEv"), this, this);
}

void Mutex::lock_shared() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  CallLibrary<kTakes>(RANDEN_SYMBOL("5Mutex11lock_sharedEv"), this, this);
}

void Mutex::unlock_shared() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  CallLibrary<kGivesUp>(RANDEN_SYMBOL("5Mutex13unlock_sharedEv"), this, this);
}

bool Mutex::LockWhenCommon(const Condition& condition, KernelTimeout timeout, bool write) {
  return CallLibrary<kTakes, bool>(
      RANDEN_SYMBOL("5Mutex14LockWhenCommonERKNS0_9ConditionE" RANDEN_TIMEOUT "b"), this, this,
      &condition, timeout, write);
}

bool Mutex::AwaitCommon(const Condition& condition, KernelTimeout timeout) {
  return CallLibrary<kWaits, bool>(
      RANDEN_SYMBOL("5Mutex11AwaitCommonERKNS0_9ConditionE" RANDEN_TIMEOUT), this, this, &condition,
      timeout);
}

bool CondVar::WaitCommon(Mutex* mutex, KernelTimeout timeout) {
  return CallLibrary<kWaits, bool>(
      RANDEN_SYMBOL("7CondVar10WaitCommonEPNS0_5MutexE" RANDEN_TIMEOUT), mutex, this, mutex,
      timeout);
}

ABSL_NAMESPACE_END
}  // namespace absl

// A batch's start comes before its completion. Both name it by its tag.
extern "C" int grpc_call_start_batch(void* call, void* ops, size_t count, void* tag, void* unused) {
  static const auto function =
      reinterpret_cast<decltype(&grpc_call_start_batch)>(dlsym(RTLD_NEXT, "grpc_call_start_batch"));
  __tsan_release(tag);
  return function(call, ops, count, tag, unused);
}

#define RANDEN_END_OP                                                                       \
  "_Z14grpc_cq_end_opP21grpc_completion_queuePvN4absl12" ABSL_INTERNAL_INLINE_NAMESPACE_STR \
  "6StatusEPFvS1_P18grpc_cq_completionES1_S6_b"

void EndOp(void*, void*, void*, void*, void*, void*, bool) asm(RANDEN_END_OP);
void EndOp(void* queue, void* tag, void* status, void* done, void* done_argument, void* storage,
           bool internal) {
  static const auto function = reinterpret_cast<decltype(&EndOp)>(dlsym(RTLD_NEXT, RANDEN_END_OP));
  __tsan_acquire(tag);
  function(queue, tag, status, done, done_argument, storage, internal);
}

#endif
