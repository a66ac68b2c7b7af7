#include "replay/narrate/source_walk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "replay/keys/model/wording.hpp"
#include "replay/narrate/describe.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

std::optional<KeyIndex> first_key_of(const Match& match, Name client) {
  const std::span<const Name> sources = match.sources();
  const auto found = std::ranges::lower_bound(sources, client.text(), {}, &Name::text);
  if (found == sources.end() || *found != client) return std::nullopt;
  ReplayedSource replayed(client);
  replayed.forget_idle_actors();
  const KeyClock& clock = replayed.model().keys().clock();
  const auto cursor = match.read(static_cast<std::size_t>(found - sources.begin()));
  while (const Event* event = cursor->next()) {
    replayed.apply(*event);
    if (clock.started()) return clock.first();
  }
  return std::nullopt;
}

std::string change_text(const Change& change) {
  if (change.known) {
    return fmt::format("{} {} -> {}", change.attribute.text(), number_text(change.before),
                       number_text(change.after));
  }
  return fmt::format("{} {}{}", change.attribute.text(), change.after > change.before ? "+" : "",
                     number_text(change.after - change.before));
}

}  // namespace

KeyId KeyIds::shared(const SourceModel& model, KeyId id) {
  const KeyClock* clock = model.clock_of(id.client);
  if (clock == nullptr) return id;
  const auto [known, is_new] = first_keys_.try_emplace(id.client);
  if (is_new) known->second = first_key_of(*match_, id.client);
  if (known->second) id.index = as_client_counts(id.index, *known->second, clock->first());
  return id;
}

SourceWalk::SourceWalk(KeyIds& ids, std::size_t source)
    : SourceWalk(ids, source, std::make_unique<ReplayedSource>(ids.match().sources()[source])) {
  replayed_->forget_idle_actors();
}

SourceWalk::SourceWalk(KeyIds& ids, std::size_t source, std::unique_ptr<ReplayedSource> replayed)
    : ids_(&ids),
      cursor_(ids.match().read_from(source, replayed->model().status().seq + 1)),
      replayed_(std::move(replayed)) {}

const Event* SourceWalk::next() {
  event_ = cursor_->next();
  if (event_ == nullptr) return nullptr;
  look_before(event_->body);
  replayed_->apply(*event_);
  for (Change& change : changes_) {
    if (const Attribute* after = model().find_attribute(actor_, change.attribute))
      change.after = after->current();
  }
  return event_;
}

void SourceWalk::look_before(const EventBody& body) {
  actor_ = target_ = {};
  changes_.clear();
  const auto watch = [&](Name name) {
    if (std::any_of(changes_.begin(), changes_.end(), [&](auto& each) { return each.attribute == name; }))
      return;
    const Attribute* before = model().find_attribute(actor_, name);
    changes_.push_back(before != nullptr ? Change{name, before->current(), 0, before->known()}
                                         : Change{name});
  };
  std::visit(
      [&]<class Body>(const Body& each) {
        if constexpr (requires { each.actor; }) actor_ = each.actor;
        if constexpr (requires { each.attribute; }) watch(each.attribute);
        if constexpr (requires { each.modifiers; }) {
          for (const Modifier& modifier : each.modifiers) watch(modifier.attribute);
        }
        if constexpr (kClassOf<Body>.closes_handle) {
          if (const SideEffect* live = model().side_effects().find(each.handle)) {
            actor_ = live->actor;
            target_ = live->name;
            for (const Modifier& modifier : live->modifiers) watch(modifier.attribute);
          } else if (const Absence* absence = model().absences().find(each.handle)) {
            actor_ = absence->effect.actor;
            target_ = absence->effect.name;
          }
        } else if constexpr (std::is_same_v<Body, event::EffectApplied>) {
          const Absence* absence = model().absences().find(each.handle);
          if (absence != nullptr && absence->effect.actor == each.actor) target_ = each.effect;
        }
      },
      body);
}

KeyId SourceWalk::window_key() const {
  if (const auto* sent = std::get_if<event::DataSent>(&event_->body)) {
    const Issue* window = model().keys().find(sent->key);
    return window != nullptr ? KeyId{model().name(), window->index} : KeyId();
  }
  const auto* received = std::get_if<event::DataReceived>(&event_->body);
  if (received == nullptr || received->key == 0) return {};
  const KeyClock* clock = model().clock_of(received->client);
  return clock != nullptr ? ids_->shared(model(), {received->client, clock->locate(received->key)}) : KeyId();
}

const Issue* SourceWalk::issue() const {
  const KeyId id = model().subject();
  const Issue* found = id.client == model().name() ? model().keys().find(id.number()) : nullptr;
  return found != nullptr && found->index == id.index ? found : nullptr;
}

Evidence SourceWalk::cite() const {
  Evidence cited{std::string(model().name().text()), event_->seq, event_->frame, event_->time,
                 describe(event_->body, target_)};
  const bool sets_base = std::holds_alternative<event::AttributeChanged>(event_->body);
  for (const Change& change : changes_) {
    if (change.before == change.after || (sets_base && !change.known)) continue;
    cited.change += (cited.change.empty() ? "" : ", ") + change_text(change);
  }
  std::visit(
      [&](const auto& each) {
        if constexpr (requires { each.site; }) cited.site = each.site.text();
      },
      event_->body);
  return cited;
}

}  // namespace hindsight::replay
