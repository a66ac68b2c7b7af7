#include "prediction/replication/effect_view.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {
namespace {

using Showing = KnownEffect::Showing;

bool affects_other_stacks(const Effect& effect) {
  return !is_instant(effect) && (effect.stacking.limit != 0 || effect.stacking.refresh);
}

}  // namespace

bool EffectView::is_resolved(std::uint16_t key) const {
  const KeyRecord* record = keys_.find(key);
  return record == nullptr || record->is_resolved();
}

bool EffectView::is_spent(const KnownEffect& known) const {
  return known.superseded || (is_prediction(known) && is_resolved(known.effect.key.number));
}

bool EffectView::has_run_out(const KnownEffect& known, double until) const {
  return known.ability_ended || (known.own_time && until <= now_ + kTimeSlack);
}

// Returns when an effect ends, given the stacks that were predicted while it lasted.
double EffectView::refreshed_end(const Actor& actor, std::size_t index) const {
  const KnownEffect& known = actor.known[index];
  double end = known.effect.expires_at;
  if (!rules_.find(known.effect.effect)->stacking.refresh) return end;
  for (const KnownEffect& later : std::span(actor.known).subspan(index + 1)) {
    const bool refreshes =
        later.effect.effect == known.effect.effect && is_prediction(later) && !is_spent(later);
    if (refreshes && (!known.own_time || later.started_at + kTimeSlack < end))
      end = std::max(end, later.effect.expires_at);
  }
  return end;
}

// Predicts, under the newest stack's key, the removal of the oldest ones that are over the limit.
void EffectView::push_out_stacks(Actor& actor, const KnownEffect& newest) {
  const auto counts = [&](const KnownEffect& known) {
    return known.effect.effect == newest.effect.effect && known.removed_by == 0 && !is_spent(known) &&
           !has_run_out(known, known.shown_until);
  };
  const Effect& definition = *rules_.find(newest.effect.effect);
  const std::ptrdiff_t limit = definition.stacking.limit;
  if (limit == 0 || is_instant(definition) || !counts(newest)) return;
  std::ptrdiff_t excess = std::ranges::count_if(actor.known, counts) - limit;
  for (KnownEffect& known : actor.known) {
    if (counts(known) && excess-- > 0) known.removed_by = newest.effect.key.number;
  }
}

void EffectView::take_off(Actor& actor, KnownEffect& known, RemovalCause cause) {
  if (known.showing == Showing::yes) world_.remove(actor, known.effect.handle, cause);
  // It has left the state already, so there is nothing to roll back.
  if (known.showing == Showing::removed_ahead)
    journal_.effect_removed(known.effect.handle,
                            cause == RemovalCause::rollback ? RemovalCause::replicated : cause);
  known.showing = Showing::no;
}

void EffectView::put_on(Actor& actor, KnownEffect& known, Site site) {
  world_.add(actor, ActiveEffect(known.effect), site);
  actor.effects.back().expires_at = known.shown_until;
  known.showing = Showing::yes;
}

void EffectView::predict(Actor& actor, KnownEffect&& prediction, Site site) {
  KnownEffect& known = actor.known.emplace_back(std::move(prediction));
  known.shown_until = known.effect.expires_at;
  actor.next_expiry = std::min(actor.next_expiry, known.shown_until);
  put_on(actor, known, site);
  if (affects_other_stacks(*rules_.find(known.effect.effect))) update(actor);
}

void EffectView::roll_back(Actor& actor, Handle prediction) {
  const auto known =
      std::ranges::find(actor.known, prediction, [](const KnownEffect& each) { return each.effect.handle; });
  if (known == actor.known.end()) return;
  const Effect& definition = *rules_.find(known->effect.effect);
  take_off(actor, *known, RemovalCause::rollback);
  actor.known.erase(known);
  if (affects_other_stacks(definition)) update(actor);
}

void EffectView::update(Actor& actor) {
  for (std::size_t i = 0; i < actor.known.size(); ++i) {
    KnownEffect& known = actor.known[i];
    if (known.removed_by != 0 && is_resolved(known.removed_by)) known.removed_by = 0;
    const double end = refreshed_end(actor, i);
    if (std::exchange(known.shown_until, end) != end && known.showing == Showing::yes)
      std::ranges::find(actor.effects, known.effect.handle, &ActiveEffect::handle)->expires_at = end;
  }
  for (auto known = actor.known.rbegin(); known != actor.known.rend() && is_prediction(*known); ++known)
    push_out_stacks(actor, *known);

  // Effects go on before any come off, so that a cue which both have does not flicker.
  for (KnownEffect& known : actor.known) {
    if (known.showing == Showing::yes || known.removed_by != 0 || is_spent(known)) continue;
    if (!has_run_out(known, known.shown_until)) put_on(actor, known, {});
  }
  actor.next_expiry = kForever;
  for (KnownEffect& known : actor.known) {
    if (known.showing == Showing::no || is_spent(known)) continue;
    if (has_run_out(known, known.shown_until)) {
      take_off(actor, known, known.ability_ended ? RemovalCause::removed : RemovalCause::expired);
      continue;
    }
    if (known.own_time) actor.next_expiry = std::min(actor.next_expiry, known.shown_until);
    if (known.removed_by == 0) continue;
    if (known.showing == Showing::yes) {
      world_.remove(actor, known.effect.handle, RemovalCause::predicted, known.removed_by);
    } else if (known.recorded_remover != known.removed_by) {
      journal_.effect_removed(known.effect.handle, RemovalCause::predicted, known.removed_by);
    }
    known.showing = Showing::removed_ahead;
    known.recorded_remover = known.removed_by;
  }
}

}  // namespace hindsight::prediction::detail
