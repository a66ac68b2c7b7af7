#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "storage/log/envelope_reader.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/payload/batch_restorer.hpp"
#include "storage/tail/tail.hpp"

namespace hindsight::storage {

// A batch of the log, as a subscriber is sent it.
struct LogRecord {
  Position position{};
  std::string match{};
  std::string source{};
  SeqRange seqs{};
  std::optional<std::string> batch{};  // A FlatBuffer. Empty if it was pruned.
};

// Reads the durable part of a log that is being written: from the tail if that has it, or else from the disk.
// It belongs to one thread. A position must be before end().
class History {
 public:
  using Wanted = std::function<bool(std::string_view match, std::string_view source)>;

  History(std::filesystem::path directory, const Tail& tail)
      : directory_(std::move(directory)), tail_(&tail) {}

  // How many envelopes are durable, and the position after the last of them.
  std::uint64_t size() const { return tail_->size(); }
  Position end() const { return Position{size()}; }

  // Null unless it is a batch's envelope, and wanted.
  std::shared_ptr<const LogRecord> at(Position position, const Wanted& wanted);
  // Hands over the rows from `first` on, of prunings too, to the end of its block but not past `end`, and
  // returns the position after them. A row is valid during the call. If it holds its batch, that is valid for
  // as long as what is added to `holders` is kept. `take` must not use this History.
  Position read_rows(Position first, Position end, std::vector<SharedBlock>& holders,
                     const std::function<void(const EnvelopeRow&)>& take);
  // A view that holds `position`, and maybe later ones that are not durable. It is valid until the next call.
  LogView view_through(Position position);
  // As in LogView.
  Mark mark_at(Position end);
  bool has(Mark mark) { return mark.end <= end() && mark_at(mark.end) == mark; }

  // A reader of the disk keeps deleted files open, so call one of these about once a second. The first is for
  // the writer's process. The second is for another, and throws if the log has been replaced.
  void close_if_idle();
  void refresh();

 private:
  void close();
  void forget_if_outdated();
  EnvelopeReader& envelopes_through(Position position);

  std::filesystem::path directory_;
  const Tail* tail_;
  std::uint64_t generation_ = 0;
  std::uint64_t prunings_ = 0;
  std::optional<LogReader> reader_;
  std::chrono::steady_clock::time_point read_at_;
  Position readable_end_{};  // The reader is known to hold every position before this.
  std::optional<EnvelopeReader> envelopes_;

  // Subscribers that are near one another share the work of making a FlatBuffer.
  BoundedCache<Position, std::shared_ptr<const LogRecord>> records_{std::size_t{32} << 20U};
  BatchRestorer restorer_;
};

}  // namespace hindsight::storage
