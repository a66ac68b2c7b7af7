#include "services/net/listen/refusal_log.hpp"

#include <fmt/format.h>

#include "base/terminal/printable.hpp"

namespace hindsight::net {

void RefusalLog::add(const std::string& who, std::string_view kind, std::string_view reason,
                     Clock::time_point now) {
  tick(now);
  const std::scoped_lock lock(mutex_);
  if (repeats_.empty()) period_ends_ = now + kPeriod;
  std::pair<std::string, std::string> subject(who, kind);
  if (const auto told = repeats_.find(subject); told != repeats_.end()) {
    ++told->second;
  } else if (repeats_.size() == kMostNamed) {
    ++unnamed_;
  } else {
    repeats_.emplace(std::move(subject), 0);
    tell_(fmt::format("refused {} ({}): {}", who, kind, printable(reason)));
  }
}

void RefusalLog::tick(Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (now >= period_ends_) sum_up();
}

void RefusalLog::sum_up() {
  const auto times = [](std::uint64_t count) { return count == 1 ? "time" : "times"; };
  for (const auto& [subject, count] : repeats_) {
    if (count != 0)
      tell_(fmt::format("refused {} ({}) {} more {}", subject.first, subject.second, count, times(count)));
  }
  if (unnamed_ != 0) tell_(fmt::format("refused other senders {} {}", unnamed_, times(unnamed_)));
  repeats_.clear();
  unnamed_ = 0;
}

}  // namespace hindsight::net
