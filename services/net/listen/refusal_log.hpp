#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace hindsight::net {

// Tells who was refused and why, in a bounded number of lines however many are refused. A sender's first
// refusal of a kind is told at once, and those that follow are summed up when the period ends. Any thread may
// call it.
class RefusalLog {
 public:
  using Clock = std::chrono::steady_clock;
  using Tell = std::function<void(const std::string& line)>;

  static constexpr std::chrono::minutes kPeriod{1};
  static constexpr std::size_t kMostNamed = 20;  // In one period. The rest are only counted.

  explicit RefusalLog(Tell tell) : tell_(std::move(tell)) {}
  RefusalLog(RefusalLog&&) = delete;
  ~RefusalLog() { sum_up(); }

  // `who` is printable already.
  void add(const std::string& who, std::string_view kind, std::string_view reason, Clock::time_point now);
  // Call it now and then, so that a period ends even if no refusal follows it.
  void tick(Clock::time_point now);

 private:
  void sum_up();

  Tell tell_;
  std::mutex mutex_;
  Clock::time_point period_ends_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> repeats_;  // By who and kind.
  std::uint64_t unnamed_ = 0;
};

}  // namespace hindsight::net
