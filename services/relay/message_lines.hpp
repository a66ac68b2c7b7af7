#pragma once

#include <functional>
#include <string>
#include <utility>

#include <hindsight/subscriber.hpp>

namespace hindsight::relay {

std::string let_go_warning(std::string_view match, std::string_view source, Seq last_checked);

// Turns one subscription's messages into lines of JSON, and warns of those that have none.
class MessageLines {
 public:
  // With `positions`, each line gets its position and, unless that is empty, the `recorder`.
  MessageLines(bool positions, const std::string& recorder, std::function<void(std::string_view)> warn);

  void add(const Message& message);
  std::size_t size() const { return lines_.size(); }
  // The lines so far.
  std::string take() { return std::exchange(lines_, {}); }
  // One warning stands for all the pruned batches since the last call.
  void warn_of_pruned();

 private:
  void end_line(const Message& message);

  bool positions_;
  std::function<void(std::string_view)> warn_;
  std::string recorder_field_;
  std::string lines_;
  std::uint64_t pruned_batches_ = 0;
  std::uint64_t first_pruned_ = 0;
  std::uint64_t last_pruned_ = 0;
};

}  // namespace hindsight::relay
