#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "prediction/actors/actor.hpp"
#include "prediction/effects/world.hpp"
#include "prediction/journal/journal.hpp"

namespace hindsight::prediction::detail {

// Who ends an activation, which decides whether the other side is told.
enum class EndedBy : std::uint8_t { this_side, other_side, both_sides };

inline bool runs_on_both_sides(const Ability& ability) {
  return ability.policy == NetPolicy::local_predicted || ability.policy == NetPolicy::server_initiated;
}

std::size_t count_running(const Actor& actor, AbilityId ability);
Running* find_running(Actor* actor, AbilityId ability, Key key);

// What a client and the server do alike: scopes, and the life of an activation.
class Side {
 public:
  // Marks a call from the game. Callbacks may end or revoke anything, so what they end is destroyed, and cues
  // are handed over, only when the outermost call returns.
  class GameCall {
   public:
    explicit GameCall(Side& side) : side_(side) { ++side_.call_depth_; }
    GameCall(const GameCall&) = delete;
    GameCall& operator=(const GameCall&) = delete;
    ~GameCall() { side_.leave(); }

   private:
    Side& side_;
  };

  Side(Peer& owner, const Rulebook& rulebook, Settings chosen, std::string_view name, bool plays_cues);
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  virtual bool is_server() const = 0;
  // The caller has checked that the actor has the ability.
  virtual Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding) = 0;
  // Sends a value from the controlling side, stamps it with its key, and returns the window that carries it.
  virtual Window send_value(const Running& running, Slot slot, SlotValue& value) = 0;
  // Puts a key in scope that this side did not just issue.
  virtual Window adopt(Key key) { return enter(key); }

  void tick(double time);
  Result<Handle> apply(EffectId effect, ActorId target, double magnitude, AbilityId source, Site site);

  Key key_in_scope() const { return scope_.empty() ? Key{} : scope_.back(); }
  bool is_too_deep() const { return scope_.size() >= kMaxNesting; }
  void close_window();

  Activation handle_of(const Running& running) { return {*this, running}; }
  void end(Running& running, bool cancelled, EndedBy by);
  // Cancels the actor's activations of one ability, or of all for AbilityId::none.
  void cancel(Actor& actor, AbilityId ability, EndedBy by);
  void grant(Actor& actor, AbilityId ability);
  void revoke(Actor& actor, AbilityId ability);
  void despawn(Actor& actor);
  TaskId next_task() { return static_cast<TaskId>(++tasks_); }

  Peer& peer;
  const Rulebook& rules;
  const Settings settings;
  Journal journal;
  World world;
  double now = 0;

 protected:
  // Puts a key in scope, and records no event for it.
  Window enter(Key key);
  // The innermost client key in scope, or 0. A new key depends on it.
  std::uint16_t innermost_window() const;
  // Starts an activation. The caller has made the checks, and has put `key` in scope.
  void start(Actor& actor, AbilityId ability, Key key);

 private:
  // Applies an effect that has passed the checks. The caller has filled in its id, magnitude, source, key and
  // expiry.
  virtual Result<Handle> apply_checked(Actor& target, ActiveEffect effect, Site site) = 0;
  virtual void send_end(const Running& running, bool cancelled) = 0;
  // Is called when a client's key leaves the scope.
  virtual void on_window_closed(Key key) = 0;
  // Is called once a frame, to expire what has run out.
  virtual void advance() = 0;

  void leave();
  Instance* instance_for(Running& running);

  std::vector<Key> scope_;
  int call_depth_ = 0;  // How many calls from the game, and open windows, lie inside one another.
  std::uint64_t activations_ = 0;
  std::uint64_t tasks_ = 0;
  std::vector<std::unique_ptr<Running>> ended_;
  std::vector<std::unique_ptr<Running>> spare_;
  std::vector<std::unique_ptr<Instance>> revoked_;
};

}  // namespace hindsight::prediction::detail
