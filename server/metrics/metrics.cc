#include "server/metrics/metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

#include "prometheus/text_serializer.h"

namespace randen {
namespace {

double DescriptorLimit() {
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

double OpenDescriptors() {
  // With none to spare, the directory can't be opened.
  std::error_code error;
  const std::filesystem::directory_iterator open("/proc/self/fd", error);
  return error == std::errc::too_many_files_open ? DescriptorLimit() : std::distance(open, {});
}

}  // namespace

CounterSeries Metrics::Counter(const char* name, const char* help, const Labels& labels) {
  auto& family = prometheus::BuildCounter().Name(name).Help(help).Register(registry_);
  return {&family.Add(labels), {&family}};
}

GaugeSeries Metrics::Gauge(const char* name, const char* help, const Labels& labels) {
  auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(registry_);
  return {&family.Add(labels), {&family}};
}

HistogramSeries Metrics::Histogram(const char* name, const char* help,
                                   const std::vector<double>& bounds, const Labels& labels) {
  auto& family = prometheus::BuildHistogram().Name(name).Help(help).Register(registry_);
  return {&family.Add(labels, bounds), {&family}};
}

void Metrics::SampleCounter(const char* name, const char* help, Reader read, const Labels& labels) {
  BeforeScrape([counter = Counter(name, help, labels), read = std::move(read)] {
    counter->Increment(read() - counter->Value());
  });
}

void Metrics::SampleGauge(const char* name, const char* help, Reader read, const Labels& labels) {
  BeforeScrape([gauge = Gauge(name, help, labels), read = std::move(read)] { gauge->Set(read()); });
}

void Metrics::BeforeScrape(absl::AnyInvocable<void()> update) {
  const absl::MutexLock lock(mutex_);
  updates_.push_back(std::move(update));
}

void Metrics::SampleProcess() {
  SampleGauge("process_start_time_seconds", "When the process started.",
              [start = std::time(nullptr)] { return start; });
  SampleCounter("process_cpu_seconds_total", "User and system CPU time.",
                [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; });
  SampleGauge("process_resident_memory_bytes", "Resident memory.", ResidentBytes);
  SampleGauge("process_max_fds", "The limit on open files.", DescriptorLimit);
  SampleGauge("process_open_fds", "Open files.", OpenDescriptors);
}

std::string Metrics::Scrape() {
  const absl::MutexLock lock(mutex_);
  for (auto& update : updates_) update();
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

uint64_t ResidentBytes() {
  uint64_t pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace randen
