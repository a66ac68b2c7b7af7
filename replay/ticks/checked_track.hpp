#pragma once

#include <memory>
#include <span>

#include "replay/ticks/rules/all.hpp"

namespace hindsight::replay::ticks {

// How many of a source's tracks have run ahead of the others of their timeline, and how many hold others up.
struct PaceCounts {
  std::size_t ahead = 0;
  std::size_t behind = 0;
};

// A track with its rules, linked to the other sources' tracks of its timeline. Whichever of two settles a
// tick later compares it, so the findings do not depend on how the sources interleave.
class CheckedTrack {
 public:
  // The arguments must outlive it, and so must every track that it is linked to. `client` is the one that a
  // server has named for the timeline, if any.
  CheckedTrack(CheckedMatch& match, CheckedSource& source, PaceCounts& paces, Name timeline, Name client);
  CheckedTrack(CheckedTrack&&) = delete;

  // These four move the track on, and show its rules what happened. The last is as Track::interrupt().
  void feed(const event::TickSimulated& simulated);
  void feed(const event::TickConfirmed& confirmed);
  void end_frame(const fact::FrameEnded& frame);
  void interrupt();

  // Pairs this track with each of `others`, so that their ticks are compared. With `alone`, no third source
  // will come, so a tick can go as soon as it has been compared.
  void link(std::span<CheckedTrack* const> others, bool alone);
  // Forgets the others and all that was found with them, since they turn out to be of another timeline.
  void unlink();
  void leave_uncompared(std::string_view reason) { why_uncompared_ = reason; }

  // Reports what has been found and not yet told, and the same of the comparisons that are its to report.
  void tell();
  // Tells the verdict what could not be checked.
  void note_skips() const;

  const Track& track() const { return track_; }
  const CheckedSource& source() const { return *source_; }

  bool is_in_frame = false;  // It is listed for the end of its source's frame.

 private:
  // What two linked tracks share.
  struct Pair {
    CheckedTrack* own = nullptr;  // The findings are this one's.
    CheckedTrack* other = nullptr;
    PairRules rules{};
    FirstFindings findings{};
    std::uint64_t compared = 0;
    bool trusted_own_results = false;
    bool have_met = false;     // They have begun some tick from one state with one input.
    std::uint64_t missed = 0;  // One had dropped the tick before the other settled it.
  };

  struct Link {
    CheckedTrack* track = nullptr;
    std::shared_ptr<Pair> pair{};
  };

  template <class Input>
  void show(const Input& input);
  void compare(const SettledTick& settled);
  void compare(Pair& pair, const SettledTick& own, const SettledTick& other);
  void tell(Pair& pair);
  bool match_has_server() const;
  bool may_be_told_now(const Pair& pair) const;
  bool has_been_compared(Tick tick) const;
  void trim_window();
  void review_paces();
  void review_pace();
  void note_traits(Reporter& reporter) const;
  void note_comparisons(Reporter& reporter) const;

  CheckedMatch* match_;
  CheckedSource* source_;
  PaceCounts* paces_;
  Name owner_;  // The client that predicts the timeline. Absent on a server that has named none.
  Track track_;
  TrackRules rules_;
  FirstFindings findings_;
  CountedVector<Link> links_;
  bool is_alone_with_link_ = false;
  std::string_view why_uncompared_;
  std::uint64_t settled_count_ = 0;
  bool is_ahead_ = false;
  bool is_behind_ = false;
};

}  // namespace hindsight::replay::ticks
