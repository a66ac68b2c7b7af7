#pragma once

#include <functional>
#include <vector>

#include "prediction/effects/world.hpp"

namespace hindsight::prediction::detail {

// Names an activation, running or not.
struct ActivationName {
  ActorId actor = ActorId::none;
  AbilityId ability = AbilityId::none;
  Key key{};
};

struct LiveAction {
  Handle handle = Handle::none;
  ActionId action = ActionId::none;
  ActivationName by{};  // The actor alone, if no ability began it.
  double started_at = 0;
  bool is_recorded = false;  // As a prediction.
  std::function<void()> undo{};
};

// The actions that are going on at one side, oldest first.
class Actions {
 public:
  Actions(const Rulebook& rules, Journal& journal, World& world)
      : rules_(rules), journal_(journal), world_(world) {}

  void add(LiveAction action);
  // These two do nothing for an action that is over. An undo is the game's code.
  void finish(Handle action);
  void roll_back(Handle action) { undo(action, ActionEnd::rollback); }
  void finish_due(double now);
  void finish_all_of(ActorId actor);
  // Finishes the activation's actions that have no duration.
  void finish_endless(const ActivationName& activation);
  // Undoes a cancelled activation's actions, newest first. Their keys may be good, so they count as finished.
  void cancel(const ActivationName& activation);

  // Appends the actor's.
  void list(ActorId actor, std::vector<Activity>& activities) const;

 private:
  // Returns the action's undo. `place` is in live_.
  std::function<void()> end(std::vector<LiveAction>::iterator place, ActionEnd cause);
  void undo(Handle action, ActionEnd cause);
  template <class Predicate>
  void finish_if(Predicate matches);

  const Rulebook& rules_;
  Journal& journal_;
  World& world_;
  std::vector<LiveAction> live_;
};

}  // namespace hindsight::prediction::detail
