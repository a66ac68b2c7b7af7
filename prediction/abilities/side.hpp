#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "prediction/abilities/actions.hpp"
#include "prediction/actors/actor.hpp"
#include "prediction/actors/rulebook_digest.hpp"
#include "prediction/effects/application.hpp"
#include "prediction/effects/world.hpp"
#include "prediction/journal/journal.hpp"

namespace hindsight::prediction::detail {

// Who ends an activation, which decides whether the other side is told.
enum class EndedBy : std::uint8_t { this_side, other_side, both_sides };

inline bool runs_on_both_sides(const Ability& ability) {
  return ability.policy == NetPolicy::local_predicted || ability.policy == NetPolicy::server_initiated;
}

// AbilityId::none stands for any.
inline bool is_of(const Running& running, AbilityId ability) {
  return ability == AbilityId::none || running.ability == ability;
}

inline ActivationName name_of(const Running& running) {
  return {running.actor->id, running.ability, running.key};
}

// Returns the name of a definition, or nothing for an id that the rulebook lacks.
template <class Id>
std::string_view name_in(const Rulebook& rules, Id id) {
  const auto* definition = rules.find(id);
  return definition != nullptr ? std::string_view(definition->name) : std::string_view();
}

// The effects that a removal takes: one by its handle, all that give the tag, or so many stacks of one.
struct Dispel {
  Handle handle = Handle::none;
  TagId tag = TagId::none;
  EffectId effect = EffectId::none;
  std::size_t most = kAllStacks;

  // Returns whether it takes this one, and if so counts it. Ask it of the oldest first.
  bool takes(const World& world, const ActiveEffect& active) {
    if (most == 0 || (active.handle != handle && active.effect != effect && !world.gives_tag(active, tag)))
      return false;
    --most;
    return true;
  }
};

std::size_t count_running(const Actor& actor, AbilityId ability);
Running* find_running(Actor* actor, AbilityId ability, Key key);

// What a client and the server do alike: scopes, and the life of an activation.
class Side {
 public:
  // Marks a call from the game. Callbacks may end or revoke anything, so what they end is destroyed, and cues
  // and changes are handed over, only when the outermost call returns.
  class GameCall {
   public:
    explicit GameCall(Side& side) : side_(side) { ++side_.call_depth_; }
    GameCall(const GameCall&) = delete;
    GameCall& operator=(const GameCall&) = delete;
    ~GameCall() { side_.leave(); }

   private:
    Side& side_;
  };

  // Marks a callback that could set itself off again without opening a window.
  class Nested {
   public:
    explicit Nested(Side& side) : side_(side) { ++side_.nesting_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --side_.nesting_; }

   private:
    Side& side_;
  };

  Side(Peer& owner, const Rulebook& rulebook, Settings chosen, std::string_view name, bool plays_cues);
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  virtual bool is_server() const = 0;
  // The caller has checked that the actor has the ability.
  virtual Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding,
                               const GameEvent& event) = 0;
  // Sends a value from the controlling side, stamps it with its key, and returns the window that carries it.
  virtual Window send_value(const Running& running, Slot slot, SlotValue& value) = 0;
  // Puts a key in scope that this side did not just issue.
  virtual Window adopt(Key key) { return enter(key); }
  virtual Refusal dispel(Actor& actor, Dispel which, Site site) = 0;
  // The caller has checked that the action is defined, and has filled in all but its handle.
  virtual Result<Handle> begin_action(LiveAction action, Site site) = 0;

  void tick(double time);
  // `by` is the activation that does it, or null.
  Result<Handle> apply(EffectId effect, ActorId target, const Values& values, bool is_bare, Running* by,
                       Site site);
  Result<Handle> predict(ActionId action, const ActivationName& by, std::function<void()> undo, Site site);
  // Returns the reason. On a client it first tells the recording and the game that a prediction was refused.
  Refusal skip(ActorId actor, std::string_view what, Refusal reason, Site site);

  Key key_in_scope() const { return scope_.empty() ? Key{} : scope_.back(); }
  bool is_nested_too_deep() const { return nesting_ >= kMaxNesting; }
  bool is_too_deep() const { return scope_.size() >= kMaxNesting || is_nested_too_deep(); }
  void close_window();

  Activation handle_of(const Running& running) { return {*this, running}; }
  void end(Running& running, bool cancelled, EndedBy by);
  // Cancels the actor's activations of one ability, or of all for AbilityId::none, whatever their authority.
  void cancel(Actor& actor, AbilityId ability, EndedBy by);
  // Cancels those that match, if this side may.
  void cancel_if(Actor& actor, const std::function<bool(const Running&)>& matches);
  void cancel_tagged(Actor& actor, TagId tag);
  bool may_cancel(const Running& running) const;
  void grant(Actor& actor, AbilityId ability);
  void revoke(Actor& actor, AbilityId ability);
  void despawn(Actor& actor);
  TaskId next_task() { return static_cast<TaskId>(++tasks_); }

  Peer& peer;
  const Rulebook& rules;
  const Settings settings;
  const Digest digest;
  Journal journal;
  World world;
  Actions actions;
  double now = 0;
  // What the server does late to keep up with a client began this long before `now`, so that the rounding of
  // each wait to a frame does not add up. It is 0 at any other time.
  double lateness = 0;

 protected:
  // Puts a key in scope, and records no event for it.
  Window enter(Key key);
  // The innermost client key in scope, or 0. A new key depends on it.
  std::uint16_t innermost_window() const;
  // Starts an activation. The caller has made the checks, and has put `key` in scope.
  void start(Actor& actor, AbilityId ability, Key key, const GameEvent& event);
  // Ends the activation as the other side did, once this side has run the delays that it still owes.
  void follow_end(Running& running, const OthersEnd& others_end);
  TaskId newest_task() const { return static_cast<TaskId>(tasks_); }

 private:
  // Applies an effect that has passed the checks. The caller has filled in all but its origin and
  // order. `ends_with` is the activation that it is bound to, or null.
  virtual Refusal apply_checked(Actor& target, ActiveEffect&& effect, const Running* ends_with,
                                Site site) = 0;
  // Takes away the effects and actions that end with the activation.
  virtual void release(const Running& ended) = 0;
  virtual void send_end(const Running& running, bool cancelled) = 0;
  // Is called when a client's key leaves the scope.
  virtual void on_window_closed(Key key) = 0;
  // Is called once a frame, to expire what has run out.
  virtual void advance() = 0;
  // Is called once a frame, after the tasks that were due.
  virtual void after_tasks() {}
  // Is called for an actor that may have changed, before the game hears of it.
  virtual void before_change_hooks(Actor& /*actor*/) {}

  void leave() {
    assert(call_depth_ > 0);
    if (call_depth_ == 1) finish_outermost_call();
    --call_depth_;
  }
  void finish_outermost_call();
  void tell_game();
  bool is_finished(const Running& running) const;
  void end_finished(Actor& actor);
  void cancel_matching(Actor& actor, const std::function<bool(const Running&)>& matches, EndedBy by);
  Instance* instance_for(Running& running);

  std::vector<Key> scope_;
  int call_depth_ = 0;  // How many calls from the game, and open windows, lie inside one another.
  std::size_t nesting_ = 0;
  std::uint64_t tasks_ = 0;
  std::vector<std::unique_ptr<Running>> ended_;
  std::vector<std::unique_ptr<Running>> spare_;
  std::vector<std::unique_ptr<Instance>> revoked_;
};

}  // namespace hindsight::prediction::detail
