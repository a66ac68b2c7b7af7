// The effects, removals and actions that a client predicts, and how each is taken back.

#include <algorithm>
#include <utility>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/client/client_side.hpp"

namespace hindsight::prediction::detail {

Refusal ClientSide::apply_checked(Actor& target, ActiveEffect&& effect, const Running* ends_with, Site site) {
  const Effect& definition = *rules.find(effect.effect);
  if (definition.damage) return Refusal::damage;
  if (is_periodic(definition)) return Refusal::periodic;
  if (const Refusal refusal = check_usable(effect.key); refusal != Refusal::none) return refusal;

  effect.origin = Origin::predicted;
  keys.bind({effect.key.number, When::resolved, [this, handle = effect.handle, id = target.id] {
               if (Actor* actor = world.find(id)) view_.roll_back(*actor, handle);
             }});
  view_.predict(target,
                {.effect = std::move(effect),
                 .started_at = now,
                 .activation = ends_with != nullptr ? ends_with->serial : 0,
                 .own_time = true},
                site);
  if (is_instant(definition)) {
    for (const CueId cue : definition.cues) replica_.predict_cue(target, target.known.back().effect, cue);
  }
  return Refusal::none;
}

Refusal ClientSide::dispel(Actor& actor, Dispel which, Site site) {
  const Key key = key_in_scope();
  const bool takes_all = which.most == kAllStacks;
  const auto is_taken = [&](const KnownEffect& known) {
    // A predicted instant effect stands for a change of the base, which no removal undoes.
    return known.showing == KnownEffect::Showing::yes && !is_instant(*rules.find(known.effect.effect)) &&
           which.takes(world, known.effect);
  };
  if (const Refusal refusal = check_usable(key); refusal != Refusal::none) {
    const auto first = std::ranges::find_if(actor.known, is_taken);
    if (first == actor.known.end()) return Refusal::not_defined;
    return key.server_initiated ? refusal
                                : skip(actor.id, name_in(rules, first->effect.effect), refusal, site);
  }

  bool found = false;
  for (KnownEffect& known : actor.known) {
    if (!is_taken(known)) continue;
    known.removed_by = key.number;
    found = true;
  }
  if (takes_all) actor.dispels.push_back({key.number, which.tag, which.effect});
  keys.bind({key.number, When::resolved, [this, id = actor.id, number = key.number] {
               Actor* still_here = world.find(id);
               if (still_here == nullptr) return;
               std::erase_if(still_here->dispels,
                             [number](const PendingDispel& each) { return each.key == number; });
               view_.update(*still_here);
             }});
  view_.update(actor);
  return found ? Refusal::none : Refusal::not_defined;
}

void ClientSide::release(const Running& ended) {
  for (const BoundEffect& bound : ended.bound) {
    Actor* target = world.find(bound.target);
    if (target == nullptr) continue;
    for (KnownEffect& known : target->known)
      known.ability_ended = known.ability_ended || known.activation == ended.serial;
    view_.update(*target);
  }
}

void ClientSide::advance() {
  for (auto& [id, actor] : world.actors()) {
    if (actor.next_expiry <= now + kTimeSlack) view_.update(actor);
  }
}

Result<Handle> ClientSide::begin_action(LiveAction action, Site site) {
  const Key key = key_in_scope();
  const UndoOn undo_on = rules.find(action.action)->undo_on;
  if (key.server_initiated && undo_on == UndoOn::reject) {
    // The server has started the ability already, so there is no guess to record or take back.
    action.handle = world.next_handle();
  } else {
    if (const Refusal refusal = check_usable(key); refusal != Refusal::none) return refusal;
    action.handle = record_action(action.action, action.by.actor, key, site);
    action.is_recorded = true;
    keys.bind({key.number, undo_on == UndoOn::reject ? When::rejected : When::resolved,
               [this, handle = action.handle] { actions.roll_back(handle); }});
  }
  const Handle handle = action.handle;
  actions.add(std::move(action));
  return handle;
}

Handle ClientSide::record_action(ActionId action, ActorId actor, Key key, Site site) {
  if (rules.find(action) == nullptr) return Handle::none;
  const Handle handle = world.next_handle();
  journal.action_predicted(handle, action, world.find(actor), key, site);
  return handle;
}

}  // namespace hindsight::prediction::detail
