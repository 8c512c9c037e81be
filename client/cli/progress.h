#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace randen::cli {

// One line on standard error about output that takes long. It is erased at the end.
class Progress {
 public:
  explicit Progress(bool wanted) : wanted_(wanted) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void SetFraction(double fraction) { fraction_ = fraction; }

  void AddBytes(uint64_t bytes) {
    bytes_ += bytes;
    if (!wanted_ || absl::Now() < next_) return;
    next_ = absl::Now() + absl::Milliseconds(250);
    // A job in the background leaves the terminal alone.
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) return;
    const double mebibytes = bytes_ / 0x1p20;
    absl::FPrintF(stderr, "\r\033[K%.0f MiB written, %.0f MiB/s", mebibytes,
                  mebibytes / absl::ToDoubleSeconds(absl::Now() - start_));
    if (fraction_ > 0) absl::FPrintF(stderr, ", %.0f%%", 100 * fraction_);
    shown_ = true;
  }

 private:
  const bool wanted_;
  const absl::Time start_ = absl::Now();
  absl::Time next_ = start_ + absl::Seconds(1);
  uint64_t bytes_ = 0;
  double fraction_ = 0;
  bool shown_ = false;
};

}  // namespace randen::cli
