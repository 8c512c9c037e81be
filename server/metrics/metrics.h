#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace randen {

template <class Metric>
struct SeriesRemover {
  void operator()(Metric* metric) const { family->Remove(metric); }
  prometheus::Family<Metric>* family;
};

// A series is on /metrics for as long as its owner keeps it. No two may have one name and labels.
template <class Metric>
using Series = std::unique_ptr<Metric, SeriesRemover<Metric>>;
using CounterSeries = Series<prometheus::Counter>;
using GaugeSeries = Series<prometheus::Gauge>;
using HistogramSeries = Series<prometheus::Histogram>;

// The registry behind /metrics, which must outlive its series. No label may hold anything that a
// client chose. Thread-safe.
class Metrics {
 public:
  using Labels = prometheus::Labels;
  using Reader = std::function<double()>;

  CounterSeries Counter(const char* name, const char* help, const Labels& labels = {});
  GaugeSeries Gauge(const char* name, const char* help, const Labels& labels = {});
  HistogramSeries Histogram(const char* name, const char* help, const std::vector<double>& bounds,
                            const Labels& labels = {});

  // These are for values that are kept elsewhere. The function runs at each scrape.
  void SampleCounter(const char* name, const char* help, Reader read, const Labels& labels = {});
  void SampleGauge(const char* name, const char* help, Reader read, const Labels& labels = {});
  void BeforeScrape(absl::AnyInvocable<void()> update);

  // Adds the conventional process_* series.
  void SampleProcess();

  std::string Scrape();

 private:
  prometheus::Registry registry_;
  absl::Mutex mutex_;
  std::vector<absl::AnyInvocable<void()>> updates_ ABSL_GUARDED_BY(mutex_);
};

// Of this process, or 0 if the system doesn't tell.
uint64_t ResidentBytes();

}  // namespace randen
