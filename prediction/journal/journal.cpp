#include "prediction/journal/journal.hpp"

#include <algorithm>
#include <cmath>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/actors/slot_value.hpp"

namespace hindsight::prediction::detail {
namespace {

std::optional<double> if_finite(double number) {
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

template <class Definition>
std::vector<Name> Journal::intern_all() {
  std::vector<Name> names;
  for (const Definition& definition : rules_.all<Definition>()) names.push_back(intern(definition.name));
  return names;
}

Journal::Journal(const Rulebook& rules, EventSink* sink, std::string_view own_name)
    : rules_(rules), sink_(sink), own_name_(intern(own_name)), unknown_(intern("(unknown)")) {
  if (sink_ == nullptr) return;
  attributes_ = intern_all<Attribute>();
  tags_ = intern_all<Tag>();
  cues_ = intern_all<Cue>();
  effects_ = intern_all<Effect>();
  actions_ = intern_all<Action>();
  abilities_ = intern_all<Ability>();
  // Like ids, both tables start at 1: no refusal and the target slot are left absent.
  for (int i = 1; i <= static_cast<int>(Refusal::immune); ++i) {
    refusals_.push_back(intern(to_string(static_cast<Refusal>(i))));
  }
  for (std::size_t i = 1; i < kSlots; ++i) slots_.push_back(intern(to_string(static_cast<Slot>(i))));
}

void Journal::begin_frame(double now) {
  if (sink_ != nullptr) sink_->set_clock(++frame_, now);
}

void Journal::write(const EventBody& body) {
  if (!std::exchange(has_written_, true)) sink_->write(event::RuntimeStarted{rules_.fingerprint()});
  sink_->write(body);
}

Name Journal::site_name(Site site) {
  if (site.file == nullptr) return {};
  Name& name = sites_[{site.line, site.file}];
  if (!name) {
    // The directories would tie a recording to the machine that built the game.
    const std::string_view path = site.file;
    name = intern(std::string(path.substr(path.find_last_of("/\\") + 1)) + ':' + std::to_string(site.line));
  }
  return name;
}

void Journal::window_opened(Key key, std::uint16_t parent) {
  if (sink_ == nullptr) return;
  write(event::WindowOpened{.key = key.number, .parent = parent, .client = lookup(clients_, key.connection)});
}

void Journal::window_closed(Key key) {
  if (sink_ == nullptr) return;
  write(event::WindowClosed{.key = key.number, .client = lookup(clients_, key.connection)});
}

void Journal::caught_up(std::uint16_t number) {
  if (sink_ != nullptr) write(event::KeyCaughtUp{.key = number});
}

void Journal::swept(std::uint16_t number) {
  if (sink_ != nullptr) write(event::KeySwept{.key = number, .outcome = SweepOutcome::rejected});
}

void Journal::granted(const Actor& actor, AbilityId ability) {
  if (sink_ == nullptr) return;
  const Ability& definition = *rules_.find(ability);
  write(event::AbilityGranted{.actor = actor.label,
                              .ability = lookup(abilities_, ability),
                              .net_policy = definition.policy,
                              .instancing = definition.instancing,
                              .owner = actor.controlled ? own_name_ : lookup(clients_, actor.owner)});
}

void Journal::requested(const Actor& actor, AbilityId ability, Key key) {
  if (sink_ == nullptr) return;
  write(event::ActivationRequested{
      .actor = actor.label, .ability = lookup(abilities_, ability), .key = key.number});
}

void Journal::answered(ClientId client, const Actor* actor, const Verdict& verdict, AbilityId blocked_by) {
  if (sink_ == nullptr) return;
  const Name asker = lookup(clients_, client);
  const Name who = actor != nullptr ? actor->label : unknown_;
  const Name what = or_unknown(lookup(abilities_, verdict.ability));
  if (verdict.reason == Refusal::none) {
    write(event::ActivationAccepted{asker, who, what, verdict.key.number});
  } else {
    write(event::ActivationRefused{asker, who, what, verdict.key.number, lookup(refusals_, verdict.reason),
                                   lookup(abilities_, blocked_by)});
  }
}

void Journal::verdict_arrived(const Actor* actor, const Verdict& verdict) {
  if (sink_ == nullptr) return;
  const Name who = actor != nullptr ? actor->label : Name();
  const Name what = or_unknown(lookup(abilities_, verdict.ability));
  if (verdict.reason == Refusal::none) {
    write(event::ActivationConfirmed{what, verdict.key.number, who, verdict.key.server_initiated});
  } else {
    write(event::ActivationRejected{what, verdict.key.number, who});
  }
}

template <class Body>
Body Journal::about(const Running& running) const {
  Body body{};
  body.actor = running.actor->label;
  body.ability = lookup(abilities_, running.ability);
  body.server_key = running.key.server_initiated;
  if constexpr (requires { body.client; }) body.client = lookup(clients_, running.actor->owner);
  return body;
}

void Journal::started(const Running& running) {
  if (sink_ == nullptr) return;
  auto body = about<event::AbilityStarted>(running);
  body.key = running.key.number;
  write(body);
}

void Journal::ended(const Running& running, bool cancelled, bool remote) {
  if (sink_ == nullptr) return;
  auto body = about<event::AbilityEnded>(running);
  body.key = running.key.number;
  body.cancelled = cancelled;
  body.remote = remote;
  write(body);
}

void Journal::destroyed(const Actor& actor) {
  if (sink_ != nullptr) write(event::ActorDestroyed{actor.label});
}

void Journal::skipped(const Actor* actor, const Skipped& skipped) {
  if (sink_ == nullptr) return;
  write(event::PredictionSkipped{actor != nullptr ? actor->label : unknown_, or_unknown(intern(skipped.what)),
                                 lookup(refusals_, skipped.reason), site_name(skipped.site)});
}

void Journal::note(std::string_view text) {
  if (sink_ != nullptr) write(event::Note{text});
}

void Journal::add_modifier(AttributeId attribute, Op op, double value) {
  if (const Name name = lookup(attributes_, attribute)) modifier_list_.push_back({name, op, value});
}

void Journal::effect_applied(const Actor& actor, const ActiveEffect& effect, Site site) {
  if (sink_ == nullptr) return;
  const Effect& definition = *rules_.find(effect.effect);
  modifier_list_.clear();
  for (std::size_t i = 0; i < definition.modifiers.size(); ++i)
    add_modifier(definition.modifiers[i].attribute, definition.modifiers[i].op,
                 amount_of(effect, definition, i));
  write_effect(actor, effect, site, false);
}

void Journal::effect_executed(const Actor& actor, const ActiveEffect& effect, std::span<const Change> changes,
                              Site site) {
  if (sink_ == nullptr) return;
  modifier_list_.clear();
  for (const Change& change : changes) add_modifier(change.attribute, change.op, change.value);
  write_effect(actor, effect, site, is_periodic(*rules_.find(effect.effect)));
}

void Journal::write_effect(const Actor& actor, const ActiveEffect& effect, Site site, bool is_tick) {
  const Effect& definition = *rules_.find(effect.effect);
  tag_list_.clear();
  cue_list_.clear();
  if (!is_tick) {
    for (const TagId tag : definition.tags) tag_list_.push_back(or_unknown(lookup(tags_, tag)));
    for (const CueId cue : definition.cues) cue_list_.push_back(or_unknown(lookup(cues_, cue)));
  }
  const bool instant = is_tick || is_instant(definition);
  write(event::EffectApplied{
      .handle = static_cast<std::uint64_t>(effect.handle),
      .actor = actor.label,
      .effect = lookup(effects_, effect.effect),
      .origin = effect.origin,
      .key = effect.key.number,
      .server_key = effect.key.server_initiated,
      .client = lookup(clients_, effect.key.connection),
      .instant = instant,
      .duration = instant ? std::nullopt : if_finite(effect.duration),
      .period = !instant && is_periodic(definition) ? if_finite(definition.period) : std::nullopt,
      .damage = definition.damage,
      .modifiers = modifier_list_,
      .tags = tag_list_,
      .cues = cue_list_,
      .order = effect.order != 0 ? std::optional(effect.order) : std::nullopt,
      .site = site_name(site)});
}

void Journal::effect_removed(Handle handle, RemovalCause cause, std::uint16_t key) {
  if (sink_ != nullptr) write(event::EffectRemoved{static_cast<std::uint64_t>(handle), cause, key});
}

void Journal::action_predicted(Handle handle, ActionId action, const Actor* actor, Key key, Site site) {
  if (sink_ == nullptr) return;
  write(event::ActionPredicted{.handle = static_cast<std::uint64_t>(handle),
                               .action = lookup(actions_, action),
                               .key = key.server_initiated ? std::uint16_t{0} : key.number,
                               .undo_on = rules_.find(action)->undo_on,
                               .actor = actor != nullptr ? actor->label : Name(),
                               .site = site_name(site)});
}

void Journal::action_ended(Handle handle, ActionEnd cause) {
  if (sink_ != nullptr) write(event::ActionEnded{static_cast<std::uint64_t>(handle), cause});
}

void Journal::attribute_changed(const Actor& actor, AttributeId attribute, double base, bool with_limits) {
  if (sink_ == nullptr) return;
  const Attribute& definition = *rules_.find(attribute);
  write(event::AttributeChanged{.actor = actor.label,
                                .attribute = lookup(attributes_, attribute),
                                .base = base,
                                .min = with_limits ? if_finite(definition.min) : std::nullopt,
                                .max = with_limits ? if_finite(definition.max) : std::nullopt});
}

void Journal::tag_changed(const Actor& actor, TagId tag, bool present) {
  if (sink_ == nullptr) return;
  const Name name = lookup(tags_, tag);
  event::TagsChanged body{.actor = actor.label};
  (present ? body.added : body.removed) = std::span(&name, 1);
  write(body);
}

void Journal::cue_played(const Actor& actor, const PlayedCue& cue, Key key) {
  if (sink_ == nullptr) return;
  write(event::CuePlayed{actor.label, or_unknown(lookup(cues_, cue.cue)), cue.phase, cue.origin, key.number,
                         key.server_initiated});
}

void Journal::observed(const Actor& actor, std::span<const Reading> shown, std::string_view sync,
                       bool ahead) {
  if (sink_ == nullptr) return;
  value_list_.clear();
  for (const Reading& reading : shown) {
    const Name attribute = lookup(attributes_, reading.attribute);
    if (attribute && std::isfinite(reading.value)) value_list_.push_back({attribute, reading.value});
  }
  tag_list_.clear();
  const auto add = [this](TagId tag) {
    const Name name = or_unknown(lookup(tags_, tag));
    if (std::ranges::find(tag_list_, name) == tag_list_.end()) tag_list_.push_back(name);
  };
  std::ranges::for_each(actor.loose_tags, add);
  for (const ActiveEffect& effect : actor.effects)
    std::ranges::for_each(rules_.find(effect.effect)->tags, add);
  write(event::StateObserved{.actor = actor.label,
                             .attributes = value_list_,
                             .tags = std::span<const Name>(tag_list_),
                             .sync = sync,
                             .ahead = ahead});
}

template <class Body>
Body Journal::about_slot(const Running& running, Slot slot) const {
  auto body = about<Body>(running);
  body.activation = running.key.number;
  body.slot = lookup(slots_, slot);
  return body;
}

template <class Body>
void Journal::write_value(const Running& running, Slot slot, const SlotValue& value) {
  if (sink_ == nullptr) return;
  write_json(value, payload_);
  auto body = about_slot<Body>(running, slot);
  body.key = value.key.number;
  body.payload = payload_;
  write(body);
}

void Journal::data_sent(const Running& running, Slot slot, const SlotValue& value) {
  write_value<event::DataSent>(running, slot, value);
}

void Journal::data_received(const Running& running, Slot slot, const SlotValue& value) {
  write_value<event::DataReceived>(running, slot, value);
}

void Journal::slot_event(SlotEvent what, const Running& running, Slot slot) {
  if (sink_ == nullptr || running.actor->owner == ClientId::none) return;
  switch (what) {
    case SlotEvent::awaited:
      return write(about_slot<event::DataAwaited>(running, slot));
    case SlotEvent::delivered:
      return write(about_slot<event::DataDelivered>(running, slot));
    case SlotEvent::abandoned:
      return write(about_slot<event::DataAbandoned>(running, slot));
    case SlotEvent::consumed:
      return write(about_slot<event::DataConsumed>(running, slot));
  }
}

}  // namespace hindsight::prediction::detail
