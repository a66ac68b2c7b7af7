#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <limits>
#include <string>
#include <vector>

#include "base/error/error.hpp"
#include "schemas/batch/batch_header.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight::intake {

// Why none of a post can be taken.
class BadPost : public Error {
 public:
  BadPost(unsigned status, std::uint64_t line, const std::string& reason)
      : Error(fmt::format("line {}: {}", line, reason)), status_(status), line_(line) {}

  unsigned status() const { return status_; }  // For HTTP.
  std::uint64_t line() const { return line_; }

 private:
  unsigned status_;
  std::uint64_t line_;
};

// Turns the trace lines of HTTP posts into batches. A line with no `seq` follows its source's last post, so
// it remembers where that ended. Lines with one mean the same whatever came before, so that they can be sent
// again at any time and to any process. It belongs to one thread.
class PostReader {
 public:
  using Clock = std::chrono::steady_clock;
  using SourceName = std::pair<std::string, std::string>;  // The match and the source.

  static constexpr std::size_t kMostBatches = 1024;   // In one post.
  static constexpr std::chrono::minutes kMemory{30};  // Of a source, after its last post.

  struct Stamp {
    Seq seq = 0;
    std::uint64_t frame = 0;
    double time = 0;
  };

  struct Post {
    std::vector<SealedBatch> batches;
    std::vector<std::pair<SourceName, Stamp>> ends;  // Each source's last line.
    bool guesses_a_start = false;                    // A source was taken to be new, for want of a `seq`.
  };

  // `sees_conflicts` says that a batch under numbers that are taken will be refused. If not, as behind a
  // gateway, it is never guessed that a source is new.
  explicit PostReader(bool sees_conflicts) : sees_conflicts_(sees_conflicts) {}

  // Changes nothing. Throws BadPost.
  Post read(std::string_view body) const;
  // Call the first as the post's batches are submitted, and the second when they have all been answered.
  void begin(const Post& post, Clock::time_point now);
  void finish(const Post& post, bool is_stored);

 private:
  struct Source {
    Stamp last;  // The latest line that is stored.
    // The earliest lines known to have a frame and a time other than 0.
    Seq has_frame_from = std::numeric_limits<Seq>::max();
    Seq has_time_from = std::numeric_limits<Seq>::max();
    std::size_t unanswered_posts = 0;
    Clock::time_point forget_at;
  };

  Stamp stamp_before(const SourceName& name, const TraceLine& line, std::uint64_t number, Post& post) const;

  bool sees_conflicts_;
  boost::unordered_flat_map<SourceName, Source> sources_;
  Clock::time_point sweep_at_;
};

}  // namespace hindsight::intake
