#pragma once

#include <functional>
#include <map>
#include <optional>

#include "replay/check/source_stream.hpp"
#include "replay/ticks/model/settled_window.hpp"

namespace hindsight::replay::ticks {

// One source's way through one timeline. A tick is open until it is confirmed or grows too old, and is then
// settled. Ticks settle in rising order, each once.
class Track {
 public:
  // Hears each tick as it settles.
  using OnSettled = std::function<void(const SettledTick&)>;

  static constexpr std::size_t kMostOpenOnClient = 65536;
  // A server need not record its acknowledgements, so its ticks also settle once this many have followed.
  static constexpr std::size_t kMostOpenOnServer = 128;

  // `status` is the source's, and must outlive it.
  Track(Name timeline, const SourceStatus& status, OnSettled on_settled);

  // The step of an event, sharing what text it can with the last one.
  Step step_of(const event::TickSimulated& simulated) const;
  Confirmation confirmation_of(const event::TickConfirmed& confirmed) const;

  void apply(Step step);
  void apply(Confirmation confirmation);
  void end_frame() { replay_reach_.reset(); }
  // Settles every open tick, since the source or its world has ended. Later ticks may still follow.
  void interrupt();

  Name timeline() const { return timeline_; }
  bool is_server() const { return is_server_; }
  // The latest step. Null before the first, and after an interruption.
  const Step* head() const { return head_ ? &*head_ : nullptr; }
  std::optional<Tick> newest() const { return newest_; }
  // The tick that a rollback came from, for as long as its replay has yet to get back there.
  std::optional<Tick> replay_reach() const { return replay_reach_; }
  // The highest confirmation. Its `state` is the latest that was given for that tick.
  const Confirmation* confirmed() const { return confirmed_ ? &*confirmed_ : nullptr; }
  bool is_interrupted() const { return is_interrupted_; }
  bool has_had_a_state() const { return has_had_a_state_; }
  // How many steps could not be held against an earlier one of their tick, for want of its record.
  std::uint64_t forgotten() const { return forgotten_; }
  // How many of a client's ticks were never confirmed, beyond what may be in flight when a world ends.
  std::uint64_t unconfirmed() const { return unconfirmed_; }

  // Null unless the tick is open.
  const TickSteps* open(Tick tick) const;
  // Null unless the tick is open or has only just settled.
  const TickSteps* steps_of(Tick tick) const;
  // Whether a step of this tick would go back behind a confirmation.
  bool would_reopen(Tick tick) const;
  // Whether this is a server's step of an old tick, on top of its latest result and with no rewind.
  bool applies_twice(const Step& step) const;

  SettledWindow& settled() { return settled_; }
  const SettledWindow& settled() const { return settled_; }

 private:
  using OpenTicks =
      std::map<Tick, TickSteps, std::less<>, CountingAllocator<std::pair<const Tick, TickSteps>>>;

  void keep(Step step);
  void settle_confirmed();
  void settle_oldest(const Confirmation* by, bool overruled);

  Name timeline_;
  const SourceStatus* status_;
  OnSettled on_settled_;
  bool is_server_;

  std::optional<Step> head_;
  std::optional<Tick> newest_;
  std::optional<Tick> replay_reach_;
  std::optional<Confirmation> confirmed_;
  OpenTicks open_;
  SettledWindow settled_;
  bool is_interrupted_ = false;
  bool has_had_a_state_ = false;
  std::uint64_t forgotten_ = 0;
  std::uint64_t unconfirmed_ = 0;
};

}  // namespace hindsight::replay::ticks
