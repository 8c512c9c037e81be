#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>

#include "absl/base/no_destructor.h"
#include "absl/base/thread_annotations.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_entry.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace randen {

// Writes each entry to standard error as one line. Clients can make libraries log, by a failed
// handshake or a malformed request, so their entries are rationed.
class StderrLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    const bool ours = entry.source_filename().starts_with("server/");
    if (!ours && entry.log_severity() != absl::LogSeverity::kFatal && !Ration(entry.timestamp())) {
      return;
    }
    std::string line = absl::StrCat(
        absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ ", entry.timestamp(), absl::UTCTimeZone()),
        absl::LogSeverityName(entry.log_severity()), " ",
        ours ? "" : absl::StrCat(entry.source_basename(), ": "), entry.text_message());
    std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
    std::fprintf(stderr, "%s\n", line.c_str());
  }

 private:
  static constexpr int kLibraryLinesPerMinute = 10;

  bool Ration(absl::Time now) {
    const absl::MutexLock lock(mutex_);
    if (absl::AbsDuration(now - minute_start_) > absl::Minutes(1)) {
      minute_start_ = now;
      lines_ = 0;
    }
    return ++lines_ <= kLibraryLinesPerMinute;
  }

  absl::Mutex mutex_;
  absl::Time minute_start_ ABSL_GUARDED_BY(mutex_);
  int64_t lines_ ABSL_GUARDED_BY(mutex_) = 0;
};

// Call it once.
inline void StartLog() {
  static absl::NoDestructor<StderrLog> sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  absl::AddLogSink(sink.get());
}

}  // namespace randen
