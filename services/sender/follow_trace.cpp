#include "services/sender/follow_trace.hpp"

#include "base/error/error.hpp"
#include "services/sender/line_follower.hpp"
#include "services/sender/ordered_sender.hpp"

namespace hindsight {
namespace {

// How long a line may wait for others to share its batch.
constexpr std::chrono::milliseconds kSealInterval(40);
constexpr std::chrono::milliseconds kIdleWait(10);
// Ctrl-C reaches the whole pipeline at once, and the game needs a moment to print its last lines.
constexpr std::chrono::seconds kWaitForLastLines(1);
// A connection that is lost and made again at once is not worth a warning.
constexpr std::chrono::seconds kWarnOfDelayAfter(1);

class TraceFollower {
 public:
  explicit TraceFollower(const FollowOptions& options)
      : options_(&options),
        sender_(options.publisher),
        batcher_(options.matches, std::bind_front(&OrderedSender::add, &sender_),
                 std::bind_front(&TraceFollower::warn_at_line, this)),
        input_(options.input, {std::bind_front(&TraceFollower::take, this), [this] { start_over(); }}) {}

  FollowCounts run(const std::function<bool()>& should_stop) {
    constexpr std::chrono::milliseconds kNoWait(0);
    while (!input_.has_ended() || !sender_.is_idle()) {
      if (!ending_at_ && (input_.has_ended() || should_stop())) ending_at_ = Clock::now();
      if (ending_at_ && (!input_.is_pipe() || Clock::now() - *ending_at_ >= kWaitForLastLines))
        input_.end_here();
      // It waits for the recorder if that owes an answer, and otherwise for the input.
      const bool was_idle = sender_.is_idle();
      const bool has_read = sender_.has_room() && input_.read(was_idle ? kIdleWait : kNoWait);
      seal_if_due();
      send(has_read || was_idle ? kNoWait : kIdleWait);
    }
    return {sender_.durable_events(), bad_lines_};
  }

 private:
  using Clock = std::chrono::steady_clock;

  void take(const LineFollower::Line& line) {
    line_number_ = line.number;
    try {
      if (line.is_too_long) throw Error("the line is longer than the limit of 1 MiB");
      batcher_.add(line.text);
    } catch (const Error& error) {
      ++bad_lines_;
      batcher_.leave_gap(line.text);
      warn_at_line(fmt::format("{}; the line is skipped", error.what()));
    }
  }

  void start_over() {
    batcher_.expect_restarts();
    options_->warn(input_.name() + " was truncated or replaced, and is read from its start");
  }

  void warn_at_line(const std::string& problem) const {
    options_->warn(fmt::format("{}:{}: {}", input_.name(), line_number_, problem));
  }

  // While the recorder is busy or away, batches stay open and grow.
  void seal_if_due() {
    if (!input_.has_ended() && (!sender_.is_idle() || Clock::now() - sealed_at_ < kSealInterval)) return;
    batcher_.seal();
    sealed_at_ = Clock::now();
  }

  void send(std::chrono::milliseconds timeout) {
    const std::uint64_t durable = sender_.durable_events();
    try {
      sender_.work(timeout);
    } catch (const Error& error) {
      throw Error("{}; publishing stops here. If an earlier run had these names, give --as-match",
                  error.what());
    }
    const Clock::time_point now = Clock::now();
    if (sender_.is_idle() || sender_.durable_events() != durable) {
      progress_at_ = now;
      has_warned_of_delay_ = false;
    } else if (ending_at_ && now - std::max(progress_at_, *ending_at_) > options_->patience) {
      batcher_.seal();
      throw Error("gave up after {} s, with {} events not stored: {}", options_->patience.count(),
                  sender_.waiting_events(), sender_.delay());
    } else if (!ending_at_ && !has_warned_of_delay_ && now - progress_at_ > kWarnOfDelayAfter) {
      has_warned_of_delay_ = true;
      options_->warn(sender_.delay() + "; events are kept until it answers");
    }
  }

  const FollowOptions* options_;
  OrderedSender sender_;
  LineBatcher batcher_;
  LineFollower input_;
  std::uint64_t line_number_ = 0;
  std::uint64_t bad_lines_ = 0;
  Clock::time_point sealed_at_;
  Clock::time_point progress_at_ = Clock::now();
  std::optional<Clock::time_point> ending_at_;  // When the input ended, or a stop was requested.
  bool has_warned_of_delay_ = false;
};

}  // namespace

FollowCounts follow_trace(const FollowOptions& options, const std::function<bool()>& should_stop) {
  return TraceFollower(options).run(should_stop);
}

}  // namespace hindsight
