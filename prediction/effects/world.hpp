#pragma once

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "prediction/actors/actor.hpp"
#include "prediction/journal/journal.hpp"

namespace hindsight::prediction::detail {

// One side's actors with their attributes, tags, effects and cues. It never calls the game's code, so nothing
// changes under it: cues and changed actors wait in queues for whoever owns it. It stamps each change with
// the actor's next version, which the server then raises the actor to.
class World {
 public:
  // A server with no screen plays no cues, and only replicates them.
  World(const Rulebook& rules, Journal& journal, bool plays_cues, const Hooks& hooks)
      : rules_(rules),
        journal_(journal),
        plays_cues_(plays_cues),
        is_watched_(hooks.on_attribute || hooks.on_tag || hooks.on_activity) {}

  // Despawned actors stay here, not alive, until erase_despawned(); so a reference outlasts any callback.
  std::map<ActorId, Actor>& actors() { return actors_; }
  // Returns null unless the actor is alive.
  Actor* find(ActorId id);
  Actor& spawn(ActorId id, std::string_view name);
  // Removes the actor's effects and tags. The caller then ends its activations.
  void despawn(Actor& actor);
  void erase_despawned();

  void set_base(Actor& actor, AttributeId attribute, double value, bool first_time = false);
  // Returns whether that changed anything.
  bool set_tag(Actor& actor, TagId tag, bool present);
  bool has_tag(const Actor& actor, TagId query) const;
  bool has_any_tag(const Actor& actor, std::span<const TagId> queries) const;
  bool gives_tag(const ActiveEffect& effect, TagId query) const;

  Handle next_handle() { return static_cast<Handle>(++handles_); }
  // Keeps the effect on the actor, and turns on its cues if they last. The caller has given it its handle.
  void add(Actor& actor, ActiveEffect&& effect, Site site = {});
  // Changes the bases by an instant effect, or by one tick of a periodic one.
  void execute(Actor& actor, const ActiveEffect& effect, std::span<const Change> changes, Site site = {});
  // Returns whether the actor had the effect. `key` is for a predicted removal.
  bool remove(Actor& actor, Handle handle, RemovalCause cause, std::uint16_t key = 0);
  // Removes the effects that match, oldest first, and returns whether there were any.
  template <class Predicate>
  bool remove_if(Actor& actor, RemovalCause cause, Predicate matches) {
    const std::size_t before = actor.effects.size();
    for (std::size_t i = 0; i < actor.effects.size();) {
      if (matches(actor.effects[i])) {
        remove_at(actor, i, cause);
      } else {
        ++i;
      }
    }
    return actor.effects.size() != before;
  }

  void play(const Actor& actor, const PlayedCue& cue, Key key);
  std::vector<PlayedCue>& played_cues() { return played_; }
  // Notes that something about the actor has changed.
  void mark(Actor& actor) {
    if (!std::exchange(actor.is_marked, true)) marked_.push_back(&actor);
  }
  // The same for a change that matters only to the game's hooks.
  void mark_if_watched(Actor& actor) {
    if (is_watched_) mark(actor);
  }
  std::vector<Actor*>& marked() { return marked_; }

 private:
  void remove_at(Actor& actor, std::size_t index, RemovalCause cause, std::uint16_t key = 0);
  ActiveEffect take_at(Actor& actor, std::size_t index);
  void switch_cues(const Actor& actor, const ActiveEffect& effect, CuePhase phase);
  bool is_cue_on(const Actor& actor, CueId cue) const;

  const Rulebook& rules_;
  Journal& journal_;
  bool plays_cues_;
  bool is_watched_;
  bool has_dead_ = false;
  std::uint64_t handles_ = 0;
  std::map<ActorId, Actor> actors_;
  std::vector<PlayedCue> played_;
  std::vector<Actor*> marked_;
};

inline PlayedCue cue_of(const Actor& actor, const ActiveEffect& effect, CueId cue, CuePhase phase) {
  return {actor.id, cue, phase, effect.origin, effect.instigator, effect.magnitude, effect.place};
}

}  // namespace hindsight::prediction::detail
