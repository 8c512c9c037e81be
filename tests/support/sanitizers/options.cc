// Fits the sanitizers to gRPC, Protocol Buffers and Abseil, which come uninstrumented. The options
// are built in, so that they hold whatever environment a test gives a program.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// The libraries' inline code would poison spare capacity, which their compiled code then fills
// without unpoisoning it.
const char* __asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}

const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// Of the libraries' own accesses TSan sees only those in libc, and not the atomics that order them.
const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }

// gRPC frees a reply's buffer on whichever thread drops the last of its own references.
const char* __tsan_default_suppressions() { return "race:CordRepExternalImpl"; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
