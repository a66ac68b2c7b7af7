#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "replay/input/recording.hpp"
#include "services/viewer/open_match.hpp"
#include "storage/log/log_reader.hpp"

namespace hindsight::viewer {

// The matches of the inputs, kept up with any log among them that is still being recorded. Any thread may
// use it.
class Catalog {
 public:
  struct Listing {
    std::vector<std::shared_ptr<ListedMatch>> matches;  // By name.
    std::string problem;  // Why it may be out of date, or lacks what was asked for.
  };

  // Throws Error for a bad input. A log with no events, yet or any more, is not one.
  Catalog(std::vector<std::string> inputs, replay::InputOptions input_options, replay::VerifyOptions rules);

  // From now on, finds each match's verdict and looks for new events, in the background.
  void watch();

  // It differs from one run of the program to the next, whose editions start again from 1.
  const std::string& instance() const { return instance_; }
  Listing listing() const;
  // With no edition, the latest. Null if there is none, or that edition is no longer held.
  std::shared_ptr<OpenMatch> open(const std::string& name, std::optional<std::uint64_t> edition = {});

 private:
  bool logs_changed();
  void list(replay::IfAbsent if_absent);
  void index_the_only_match();
  void follow(const std::stop_token& stop);
  void check_all(const std::stop_token& stop);

  std::string instance_;
  std::vector<std::string> inputs_;
  replay::InputOptions input_options_;
  replay::VerifyOptions rules_;
  std::vector<storage::LogReader> logs_;
  std::uint64_t editions_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Listing listing_;
  std::deque<std::shared_ptr<OpenMatch>> open_;  // The most recently used first.
  std::jthread follower_;
  std::jthread checker_;
  std::jthread indexer_;
};

}  // namespace hindsight::viewer
