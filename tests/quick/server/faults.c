// Preloaded into the daemon under test. A fault lasts while its file exists in $FAULTS.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int Faulty(const char* name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), name);
  return access(path, F_OK) == 0;
}

ssize_t getrandom(void* out, size_t size, unsigned flags) {
  if (!Faulty("no-entropy")) return syscall(SYS_getrandom, out, size, flags);
  errno = EIO;
  return -1;
}

// This makes the round keys.
int crypto_stream_chacha20_ietf(unsigned char* out, unsigned long long size,
                                const unsigned char* nonce, const unsigned char* key) {
  __typeof__(crypto_stream_chacha20_ietf)* real = dlsym(RTLD_NEXT, __func__);
  const int result = real(out, size, nonce, key);
  out[0] ^= Faulty("flipped-bit");
  return result;
}

// Root is exempt from the real limit on threads.
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                   void* argument) {
  static _Atomic long started = 0;
  const char* most = getenv("MOST_THREADS");
  if (most != NULL && started++ >= strtol(most, NULL, 10)) return EAGAIN;
  __typeof__(pthread_create)* real = dlsym(RTLD_NEXT, __func__);
  return real(thread, attributes, run, argument);
}
