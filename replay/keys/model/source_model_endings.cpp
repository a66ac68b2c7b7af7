#include <cmath>

#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

void SourceModel::on(const event::WorldEnded& ended) {
  last_adopted_ = {};
  if (ended.client) {
    interrupt(activations_.running_for(ended.client));
    if (KeyClock* clock = find_in(client_clocks_, ended.client)) clock->allow_restart();
    return;
  }

  for (const Key key : keys_.waiting()) observer_->on(fact::Orphaned{*keys_.find(key)});
  interrupt(activations_.running_for(std::nullopt));
  for (const SideEffect* live : side_effects_.oldest_first()) drop(*live);
  std::vector<Handle> absent;
  for (const auto& entry : absences_.all()) absent.push_back(entry.first);
  std::ranges::sort(absent);
  for (const Handle handle : absent) drop_absence(handle);
  keys_.end_world();
  for (auto& [client, clock] : client_clocks_) clock.allow_restart();
  activations_ = Activations();
  side_effects_ = SideEffects();
  actors_ = Actors();
  forgotten_cue_unlisted_at_.reset();
}

void SourceModel::on(const event::ActorDestroyed& destroyed) {
  const Name actor = destroyed.actor;
  const auto is_its_request = [actor](const Request& request) {
    return request.actor == actor && request.is_open();
  };
  // A copy, since waiving changes the list.
  for (const Key key : SmallVector<Key, 16>(keys_.waiting().begin(), keys_.waiting().end())) {
    Issue& issue = *keys_.find(key);
    const auto is_its_prediction = [&](Handle handle) {
      const SideEffect* live = live_prediction(issue, handle);
      return live != nullptr && live->actor == actor;
    };
    const auto is_its_stack = [&](const Stack& stack) {
      const SideEffect* live = side_effects_.find(stack.handle);
      return live != nullptr && live->actor == actor;
    };
    if (std::ranges::none_of(issue.requests, is_its_request) &&
        std::ranges::none_of(issue.predictions, is_its_prediction) &&
        std::ranges::none_of(issue.stacks, is_its_stack) && !absences_.has_any(issue, actor))
      continue;
    observer_->on(fact::Orphaned{issue});
    for (Request& request : issue.requests) {
      if (is_its_request(request)) keys_.waive(issue, request);
    }
  }

  // An action that names no actor belongs to the one that its key was requested for.
  const std::span<SideEffect* const> unowned = side_effects_.on_actor({});
  for (const SideEffect* action : std::vector(unowned.begin(), unowned.end())) {
    const Issue* issue = keys_.find(action->issue());
    const auto is_for_it = [actor](const Request& request) { return request.actor == actor; };
    if (issue != nullptr && !issue->requests.empty() && std::ranges::all_of(issue->requests, is_for_it))
      drop(*action);
  }
  interrupt(activations_.running_on(actor));
  while (!side_effects_.on_actor(actor).empty()) drop(*side_effects_.on_actor(actor).back());
  while (const Absence* absence = absences_.first_on(actor)) drop_absence(absence->effect.handle);
  activations_.forget_actor(actor);
  side_effects_.forget_actor(actor);
  actors_.erase(actor);
}

void SourceModel::interrupt(const std::vector<ActivationId>& running) {
  for (const ActivationId& id : running) {
    const Activation& activation = *activations_.find(id);
    observer_->on(fact::Interrupted{id, activation});
    for (std::uint64_t left = activation.running; left != 0; --left) {
      departed_.add(Departed::activation(id.actor, id.ability));
      if (id.key != 0) departed_.add(Departed::activation(id.actor, id.ability, id.key));
      activations_.end(id, activations_.ability(id.actor, id.ability), status_->seq);
    }
  }
}

void SourceModel::drop(const SideEffect& target) {
  if (target.origin == Origin::predicted || target.is_stack)
    departed_.add(Departed::prediction(target.handle));
  discard(target);
}

// An actor outlasts the first sweep after its last change, however little time has passed. A clock that all
// but stands still must not keep every actor, so in a crowd only those that a rule may look back at wait out
// their time, and in a crowd of those none does.
void SourceModel::sweep_actors() {
  constexpr std::size_t kMostKeptForTime = 32768;
  const auto is_idle = [&](const auto& entry) {
    return side_effects_.on_actor(entry.first).empty() && !entry.second.has_state_of_its_own();
  };
  const auto is_recent = [&](const auto& entry) {
    return status_->has_clock && std::abs(status_->time - entry.second.touched_at) <= *idle_seconds_;
  };
  const auto is_watched = [](const auto& entry) {
    return !entry.second.cues.empty() || entry.second.has_had_prediction;
  };
  std::size_t recent = 0;
  std::size_t watched = 0;
  for (const auto& entry : actors()) {
    if (!is_recent(entry) || !is_idle(entry)) continue;
    ++recent;
    if (is_watched(entry)) ++watched;
  }

  const Seq last_sweep = std::exchange(actors_swept_, status_->seq);
  actors_.purge([&](const auto& entry) {
    const bool has_room = (is_watched(entry) ? watched : recent) <= kMostKeptForTime;
    if (entry.second.touched >= last_sweep || (has_room && is_recent(entry)) || !is_idle(entry)) return false;
    for (const auto& [name, cue] : entry.second.cues) {
      if (cue.unlisted != 0)
        forgotten_cue_unlisted_at_ = std::max(forgotten_cue_unlisted_at_, std::optional(cue.unlisted_at));
    }
    return true;
  });
}

void SourceModel::retire() {
  keys_.retire();
  activations_ = Activations();
  side_effects_ = SideEffects();
  actors_ = Actors();
  absences_ = Absences();
  departed_ = Departed();
  live_predicted_effects_ = 0;
}

}  // namespace hindsight::replay
