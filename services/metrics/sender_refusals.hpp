#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace hindsight {

// The series for each sender and kind of refusal. Players come and go without end, so the series that has
// been still for longest makes way for a new one. Any thread may call it.
class SenderRefusals {
 public:
  static constexpr std::size_t kMostSeries = 256;

  // The family must outlive it.
  explicit SenderRefusals(prometheus::Family<prometheus::Counter>& family) : family_(&family) {}

  void count(std::string_view sender, std::string_view kind) {
    const prometheus::Labels labels{{"sender", std::string(sender)}, {"kind", std::string(kind)}};
    const std::scoped_lock lock(mutex_);
    if (series_.size() == kMostSeries && !series_.contains(labels)) {
      const auto stillest =
          std::ranges::min_element(series_, {}, [](const auto& series) { return series.second.last_turn; });
      family_->Remove(stillest->second.counter);
      series_.erase(stillest);
    }
    Series& series = series_[labels] = {&family_->Add(labels), ++turn_};
    series.counter->Increment();
  }

 private:
  struct Series {
    prometheus::Counter* counter = nullptr;
    std::uint64_t last_turn = 0;
  };

  prometheus::Family<prometheus::Counter>* family_;
  std::mutex mutex_;
  std::map<prometheus::Labels, Series> series_;
  std::uint64_t turn_ = 0;
};

}  // namespace hindsight
