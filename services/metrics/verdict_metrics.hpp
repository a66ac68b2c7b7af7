#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/histogram.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace hindsight {

// The series for each ability. Games choose the names, so only the first few get series of their own, and the
// rest share those of "(other)". Any thread may call it.
class VerdictMetrics {
 public:
  static constexpr std::size_t kMostAbilities = 256;

  // The families must outlive it.
  VerdictMetrics(prometheus::Family<prometheus::Counter>& verdicts,
                 prometheus::Family<prometheus::Histogram>& times)
      : verdicts_(&verdicts), times_(&times) {}

  // `verdict` must be one of a few words.
  void count(std::string_view ability, std::string_view verdict, std::optional<double> seconds);

 private:
  struct Series {
    std::map<std::string, prometheus::Counter*, std::less<>> by_verdict;
    prometheus::Histogram* time = nullptr;
  };

  prometheus::Family<prometheus::Counter>* verdicts_;
  prometheus::Family<prometheus::Histogram>* times_;
  std::mutex mutex_;
  std::map<std::string, Series, std::less<>> by_ability_;
};

}  // namespace hindsight
