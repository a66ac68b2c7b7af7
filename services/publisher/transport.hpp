#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include <hindsight/publisher.hpp>

namespace hindsight {

// Where sealed batches go: a recorder, or a file. It belongs to one thread, and works only inside these
// calls.
class Transport {
 public:
  // Null, with the reason, if the options cannot work.
  static std::unique_ptr<Transport> open(const PublisherOptions& options, std::string& error);

  virtual ~Transport() = default;

  // False while as much is unanswered as the options allow. add() still takes a batch then.
  virtual bool has_room() const = 0;
  // Returns the batch's number: 1, 2, 3…
  virtual std::uint64_t add(std::string batch) = 0;
  // Sends, and waits at most `timeout` for answers.
  virtual void work(std::chrono::milliseconds timeout) = 0;
  // Whether every batch up to this number, and all of the spool, has had its final answer.
  virtual bool is_answered_through(std::uint64_t batch) const = 0;
  // Makes a last try to put what is still unanswered on the disk: in the file, or the spool if there is one.
  virtual void park() = 0;

  const PublisherStats& stats() const { return stats_; }
  // Why batches are waiting.
  virtual std::string delay() const = 0;
  // Why a batch was lost for good, the first time that one was. Empty if none has been.
  const std::string& first_loss() const { return first_loss_; }

 protected:
  explicit Transport(const PublisherOptions& options) : on_problem_(options.on_problem) {}

  // Tells the options' `on_problem`, unless this is the problem that it was told last.
  void report(const std::string& problem) {
    if (on_problem_ && problem != last_reported_) on_problem_(problem);
    last_reported_ = problem;
  }

  void count_acknowledged() {
    ++stats_.acknowledged_batches;
    if (first_loss_.empty()) last_reported_.clear();
  }
  void count_spooled(std::uint64_t batches) { stats_.spooled_batches += batches; }
  void count_lost(const std::string& why) {
    if (stats_.refused_batches++ == 0) first_loss_ = why;
    report(why);
  }

 private:
  std::function<void(std::string_view)> on_problem_;
  PublisherStats stats_;
  std::string last_reported_;
  std::string first_loss_;
};

}  // namespace hindsight
