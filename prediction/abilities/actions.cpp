#include "prediction/abilities/actions.hpp"

#include <algorithm>
#include <utility>

#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

bool is_by(const LiveAction& action, const ActivationName& activation) {
  return action.by.actor == activation.actor && action.by.ability == activation.ability &&
         same_key(action.by.key, activation.key);
}

}  // namespace

void Actions::add(LiveAction action) {
  if (Actor* actor = world_.find(action.by.actor)) world_.mark(*actor);
  live_.push_back(std::move(action));
}

std::function<void()> Actions::end(std::vector<LiveAction>::iterator place, ActionEnd cause) {
  if (place->is_recorded) journal_.action_ended(place->handle, cause);
  if (Actor* actor = world_.find(place->by.actor)) world_.mark(*actor);
  std::function<void()> its_undo = std::move(place->undo);
  live_.erase(place);
  return its_undo;
}

void Actions::finish(Handle action) {
  finish_if([action](const LiveAction& live) { return live.handle == action; });
}

void Actions::undo(Handle action, ActionEnd cause) {
  const auto place = std::ranges::find(live_, action, &LiveAction::handle);
  if (place == live_.end()) return;
  if (const auto its_undo = end(place, cause)) its_undo();
}

template <class Predicate>
void Actions::finish_if(Predicate matches) {
  for (std::size_t i = 0; i < live_.size();) {
    if (matches(live_[i])) {
      end(live_.begin() + static_cast<std::ptrdiff_t>(i), ActionEnd::finished);
    } else {
      ++i;
    }
  }
}

void Actions::finish_due(double now) {
  finish_if(
      [&](const LiveAction& live) { return live.started_at + rules_.find(live.action)->duration <= now; });
}

void Actions::finish_all_of(ActorId actor) {
  finish_if([actor](const LiveAction& live) { return live.by.actor == actor; });
}

void Actions::finish_endless(const ActivationName& activation) {
  finish_if([&](const LiveAction& live) {
    return is_by(live, activation) && rules_.find(live.action)->duration == kForever;
  });
}

void Actions::cancel(const ActivationName& activation) {
  std::vector<Handle> handles;
  for (const LiveAction& live : live_) {
    if (is_by(live, activation) && !rules_.find(live.action)->survives_cancel) handles.push_back(live.handle);
  }
  for (; !handles.empty(); handles.pop_back()) undo(handles.back(), ActionEnd::finished);
}

void Actions::list(ActorId actor, std::vector<Activity>& activities) const {
  for (const LiveAction& live : live_) {
    if (live.by.actor == actor)
      activities.push_back(
          {static_cast<std::uint64_t>(live.handle), live.by.ability, live.action, live.started_at});
  }
}

}  // namespace hindsight::prediction::detail
