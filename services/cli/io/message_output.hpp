#pragma once

#include <string>
#include <utility>

#include <hindsight/subscriber.hpp>

#include "services/webhook/webhook.hpp"

namespace hindsight::cli {

std::string let_go_warning(std::string_view match, std::string_view source, Seq last_checked);

// Turns one subscription's messages into lines of JSON, and warns of those that have none.
class MessageLines {
 public:
  // With `positions`, each line gets its position and, unless that is empty, the `recorder`.
  MessageLines(bool positions, const std::string& recorder);

  void add(const Message& message);
  std::size_t size() const { return lines_.size(); }
  // The lines so far.
  std::string take() { return std::exchange(lines_, {}); }
  // One warning stands for all the pruned batches since the last call.
  void warn_of_pruned();

 private:
  void end_line(const Message& message);

  bool positions_;
  std::string recorder_field_;
  std::string lines_;
  std::uint64_t pruned_batches_ = 0;
  std::uint64_t first_pruned_ = 0;
  std::uint64_t last_pruned_ = 0;
};

// What a webhook is sent for a finding or a batch, given its lines. The id depends only on which finding or
// events those are, so it is the same from any subscriber, and after any restart.
webhook::Post post_for(const Message& message, std::string lines);

}  // namespace hindsight::cli
