#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "replay/input/input_match.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// The selected matches of any mix of inputs: log directories, files, folders and archives of those, and "-"
// for standard input. Files are read and checked in full by the constructor, which throws if one is bad or if
// nothing is selected.
class Recording final : public MatchSet {
 public:
  explicit Recording(std::span<const std::string> inputs, InputOptions options = {});

  std::size_t size() const override { return matches_.size(); }
  std::unique_ptr<Match> open(std::size_t place) const override { return open_input_match(place); }
  std::unique_ptr<InputMatch> open_input_match(std::size_t place) const;

 private:
  void select();
  void report_read(std::uint64_t events) const;

  InputOptions options_;
  std::vector<std::unique_ptr<Input>> inputs_;
  std::vector<std::string> matches_;

  // For showing progress. The total is estimated from the matches opened so far, since counting all would
  // cost a pass.
  mutable std::atomic<std::uint64_t> events_read_ = 0;
  mutable std::atomic<std::uint64_t> events_opened_ = 0;
  mutable std::atomic<std::uint64_t> matches_opened_ = 0;
};

}  // namespace hindsight::replay
