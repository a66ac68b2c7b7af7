#pragma once

#include <optional>
#include <string>

#include <hindsight/events.hpp>

#include "base/error/error.hpp"

namespace hindsight::replay {

// How a game differs from what the rules assume. docs/traces.md says what each means.
struct Traits {
  bool cumulative_acks = false;
  bool acks_answer = false;
  bool newest_override_wins = false;
  bool interleaved_replay = false;
  bool rewinds = false;
  bool own_mutators = false;
  bool lossy_inputs = false;
  bool tolerates_error = false;

  // Returns false if this build knows no trait of that name.
  bool set(std::string_view name);
};

// A source went past a limit that bounds a model's work. Whoever feeds the model catches it and calls
// SourceStream::give_up(), so that the other sources are still checked.
class PastLimit : public Error {
 public:
  using Error::Error;
};

// What is known of a source as a recording: who it is, how far it has got, and whether anything is missing.
struct SourceStatus {
  std::optional<Role> role;
  Profile profile = Profile::unreal5;
  bool is_unreal = false;  // An Unreal profile was asked for, and is not merely the default.
  Traits traits;

  // Of the latest event.
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;

  bool has_clock = false;   // Its time has advanced at least once.
  bool has_frames = false;  // So has its frame.
  bool started = false;
  bool stopped = false;
  bool partial = false;
  bool covers_verdicts = false;
  Seq last_gap = 0;        // The event after the latest gap.
  std::string past_limit;  // Which limit ended its replay, and where. Empty if none did.
  Seq past_limit_at = 0;

  bool is_client() const { return role == Role::client; }
  bool is_server() const { return role == Role::server; }
  bool whole() const { return stopped && !partial; }
  bool has_every_verdict() const { return !partial || (covers_verdicts && last_gap == 0); }
  // Why it is not whole, as words that follow its name: "has a gap in seq". Empty if it is whole.
  std::string shortfall() const;
};

// What lay between an event and the one before it. Each is handed over before the event is applied.
namespace fact {

// The events after `last` and before the current one are missing.
struct Gap {
  Seq last = 0;
};

struct FrameEnded {
  std::uint64_t frame = 0;
  Seq last = 0;  // The frame's last event.
};

// A frame ended or, in a source that has no frames, the clock moved on. Timeouts are looked at then.
struct TimePassed {
  Seq last = 0;
  double last_time = 0;
  const FrameEnded* frame = nullptr;
};

}  // namespace fact

// What a stream found on taking one event. The first three fields are of the event before it, and 0 if there
// was none.
struct StreamStep {
  Seq last = 0;
  std::uint64_t last_frame = 0;
  double last_time = 0;
  bool gap = false;
  bool frame_ended = false;
  bool time_passed = false;
  bool changes_standing = false;  // The source may have taken a role, or become partial or stopped.

  // Calls observer.on() with each fact that holds.
  template <class Observer>
  void tell(Observer& observer) const {
    const fact::FrameEnded frame{last_frame, last};
    if (gap) observer.on(fact::Gap{last});
    if (frame_ended) observer.on(frame);
    if (time_passed) observer.on(fact::TimePassed{last, last_time, frame_ended ? &frame : nullptr});
  }
};

// Follows one source's numbering, clock and frames. Every model of prediction reads the one status.
class SourceStream {
 public:
  // `profile` overrides the source's own.
  explicit SourceStream(std::optional<Profile> profile = {});

  // The event's seq must be above the latest.
  StreamStep advance(const Event& event);
  // Makes the source partial from its latest event on. No model may be fed any more of it.
  void give_up(const PastLimit& limit);
  // For a snapshot.
  void restore(SourceStatus status) { status_ = std::move(status); }

  const SourceStatus& status() const { return status_; }

 private:
  void start(const event::SourceStarted& started);
  void take_profile(Profile profile);

  bool profile_is_forced_;
  SourceStatus status_;
};

}  // namespace hindsight::replay
