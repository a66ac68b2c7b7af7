#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "replay/input/input_match.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// What to do if the inputs hold no events, or lack a match that the selection asks for.
enum class IfAbsent : std::uint8_t { fail, go_on };

// The selected matches of any mix of inputs: log directories, files, folders and archives of those,
// addresses, and "-" for standard input. Files are read and checked in full by the constructor, which throws
// if one is bad.
class Recording final : public MatchSet {
 public:
  explicit Recording(std::span<const std::string> inputs, InputOptions options = {},
                     IfAbsent if_absent = IfAbsent::fail);

  std::size_t size() const override { return matches_.size(); }
  std::unique_ptr<Match> open(std::size_t place) const override { return open_input_match(place); }
  std::unique_ptr<InputMatch> open_input_match(std::size_t place) const;
  // With IfAbsent::go_on, the first thing that the selection asks for in vain, in words. Otherwise empty.
  const std::string& absence() const { return absence_; }

 private:
  void select(IfAbsent if_absent);
  void warn_of_unlabelled() const;
  void report_read(std::uint64_t events) const;

  InputOptions options_;
  std::vector<std::unique_ptr<Input>> inputs_;
  std::vector<std::string> matches_;
  std::string absence_;

  // For showing progress. The total is estimated from the matches opened so far, since counting all would
  // cost a pass.
  mutable std::atomic<std::uint64_t> events_read_ = 0;
  mutable std::atomic<std::uint64_t> events_opened_ = 0;
  mutable std::atomic<std::uint64_t> matches_opened_ = 0;
};

}  // namespace hindsight::replay
