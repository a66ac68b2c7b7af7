#pragma once

#include <cstdint>
#include <deque>

#include "prediction/replication/effect_view.hpp"

namespace hindsight::prediction::detail {

// Brings a client's actors in line with the server's state, and plays only the cues that it has not
// predicted.
class Replica {
 public:
  Replica(const Rulebook& rules, World& world, EffectView& view)
      : rules_(rules), world_(world), view_(view) {}

  bool is_well_formed(const ActorState& state) const;
  // The caller has checked that the state, which is one of the update's, is well formed. It is ignored unless
  // it is newer than the actor's, and follows from it. Predictions that it includes are marked as superseded.
  void update(Actor& actor, const ActorState& state, const StateUpdate& update, double now);

  // Executes a cue ahead of the server, and remembers that it did.
  void predict_cue(const Actor& actor, const ActiveEffect& effect, CueId cue);
  // Forgets the cues of keys so far behind this new one that their numbers are coming round again.
  void on_key_issued(std::uint16_t number);

 private:
  struct PredictedCue {
    std::uint16_t key = 0;
    CueId cue = CueId::none;
    ActorId actor = ActorId::none;

    friend bool operator==(const PredictedCue&, const PredictedCue&) = default;
  };

  void update_tags(Actor& actor, const ActorState& state);
  void add_effect(Actor& actor, const EffectState& state, double now);
  void update_effects(Actor& actor, const ActorState& state, const StateUpdate& update, double now);
  void update_activities(Actor& actor, const ActorState& state, double now);
  bool was_predicted(const Actor& actor, CueId cue, Key key) const;

  const Rulebook& rules_;
  World& world_;
  EffectView& view_;
  // These are kept past catch-up, since the server may use a key again for target data that came early.
  std::deque<PredictedCue> predicted_cues_;
};

}  // namespace hindsight::prediction::detail
