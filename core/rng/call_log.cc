#include "core/rng/call_log.h"

namespace randen {

void CallLog::Add(std::string_view call) {
  if (call == last_call()) {
    runs_.Truncate(last_call_start_ + last_size_);
  } else {
    if (is_full()) {
      sum_of_dropped_ += keys_.Term(last_first_draw_, last_call());
      runs_.Truncate(last_start_);
    }
    last_start_ = runs_.size();
    last_first_draw_ = draws_;
    last_size_ = call.size();
    runs_.Blob(call);
    last_call_start_ = runs_.size() - call.size();
  }
  runs_.Varint(++draws_ - last_first_draw_);
}

uint64_t CallLog::SumFrom(uint64_t number) const {
  uint64_t sum = sum_of_dropped_ + keys_.Term(draws_, "");
  if (is_full()) sum += keys_.Term(last_first_draw_, last_call());
  for (RunReader run(runs()); run.Next();) {
    if (run.first >= number) sum += keys_.Term(run.first, run.call);
  }
  return sum;
}

}  // namespace randen
