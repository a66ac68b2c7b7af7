#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "replay/summary/histogram.hpp"
#include "replay/ticks/progress/progress.hpp"

namespace hindsight::replay {

// How well clients predicted by ticks. docs/debugging.md defines each figure.
struct TickCounts {
  std::uint64_t predicted = 0;
  std::uint64_t corrections = 0;
  Histogram<std::uint64_t> rollback_depths;

  // Some tick must have been predicted.
  double correction_rate() const { return static_cast<double>(corrections) / static_cast<double>(predicted); }
};

// Adds one client's ticks to the counts, which must outlive it.
class TickCounter {
 public:
  // A result that has waited longer than this many ticks for its confirmation is not compared.
  static constexpr std::size_t kMostUnconfirmed = 4096;

  explicit TickCounter(TickCounts& counts) : counts_(&counts) {}

  void read(const EventBody& body) {
    if (const auto move = progress_.read(body)) count(*move, body);
  }

 private:
  struct Predictions {
    std::map<std::uint64_t, std::uint64_t> results;  // The digest of each unconfirmed tick's latest.
    bool next_rollback_is_counted = false;           // By the confirmation that calls for it.
    bool rollback_is_counted = false;
  };

  void count(const ticks::Move& move, const EventBody& body);
  void count_step(const ticks::Move& move, Predictions& predictions, std::string_view result);
  void count_confirmation(std::uint64_t tick, Predictions& predictions, std::string_view state);

  TickCounts* counts_;
  ticks::Progress progress_;
  std::vector<Predictions> timelines_;  // In the order of progress_'s.
};

}  // namespace hindsight::replay
