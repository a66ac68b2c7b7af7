#include "replay/narrate/describe.hpp"

#include <fmt/format.h>

#include <variant>

#include "replay/keys/model/wording.hpp"
#include "replay/ticks/values/difference.hpp"

namespace hindsight::replay {

namespace {

// Data of the same activation reads alike on both sides.
template <class Data>
std::string data_phrase(std::string_view verb, const Data& data) {
  return fmt::format("{} {} of {}{}", verb, slot_name(data.slot), data.ability.text(),
                     under_key(data.activation, data.server_key));
}

std::string key_phrase(Name client, Key key) {
  return client ? fmt::format("{}'s key {}", client.text(), key) : fmt::format("key {}", key);
}

std::string aside(std::string_view text) { return text.empty() ? std::string() : fmt::format(" ({})", text); }

struct Describer {
  Name named;

  std::string target(Handle handle) const {
    return named ? std::string(named.text()) : fmt::format("handle {}", handle);
  }

  std::string operator()(const event::Unknown& e) const { return std::string(e.type.text()); }
  std::string operator()(const event::SourceStarted& e) const {
    return fmt::format("{} started{}", to_string(e.role),
                       e.traits.empty() ? "" : " with the traits " + set_text(e.traits));
  }
  std::string operator()(const event::RuntimeStarted& e) const {
    return fmt::format("the runtime started{}{}", e.rulebook.empty() ? "" : " with the rulebook ",
                       e.rulebook);
  }
  std::string operator()(const event::SourceStopped& e) const { return "stopped" + aside(e.reason.text()); }
  std::string operator()(const event::Note& e) const { return fmt::format("note: {}", e.text); }
  std::string operator()(const event::WorldEnded& e) const {
    return (e.client ? fmt::format("{} left the world", e.client.text()) : "the world ended") +
           aside(e.reason.text());
  }
  std::string operator()(const event::ActorDestroyed& e) const {
    return fmt::format("{} was destroyed", e.actor.text());
  }
  std::string operator()(const event::PredictionSkipped& e) const {
    return fmt::format("could not predict {}{}", e.what.text(), aside(e.reason.text()));
  }
  std::string operator()(const event::BatchRefused&) const { return "the worker refused a batch"; }
  std::string operator()(const event::EngineWarning& e) const {
    return fmt::format("engine: {}", e.text.empty() ? e.warning.text() : e.text);
  }

  std::string operator()(const event::WindowOpened& e) const {
    const std::string text = "opened a window for " + key_phrase(e.client, e.key);
    return e.parent == 0 ? text : fmt::format("{}, which depends on key {}", text, e.parent);
  }
  std::string operator()(const event::WindowClosed& e) const {
    return (e.client ? "acknowledged " : "closed the window of ") + key_phrase(e.client, e.key);
  }
  std::string operator()(const event::KeyCaughtUp& e) const {
    return fmt::format("{}key {} caught up", e.server_key ? "server " : "", e.key);
  }
  std::string operator()(const event::KeySwept& e) const {
    return fmt::format("swept key {} as {}", e.key, to_string(e.outcome));
  }

  std::string operator()(const event::AbilityGranted& e) const {
    return fmt::format("granted {} as {}, {}{}{}", e.ability.text(), to_string(e.net_policy),
                       to_string(e.instancing), e.owner ? ", owned by " : "", e.owner.text());
  }
  std::string operator()(const event::ActivationRequested& e) const {
    return fmt::format("requested {}{}", e.ability.text(), under_key(e.key, false));
  }
  std::string operator()(const event::ActivationAccepted& e) const {
    return fmt::format("accepted {}{}", e.ability.text(), under_key(e.key, false));
  }
  std::string operator()(const event::ActivationRefused& e) const {
    return fmt::format("refused {}{}{}", e.ability.text(), under_key(e.key, false),
                       aside(refusal_text(e.reason, e.blocked_by)));
  }
  std::string operator()(const event::ActivationConfirmed& e) const {
    return fmt::format("{} was confirmed{}", e.ability.text(), under_key(e.key, e.server_key));
  }
  std::string operator()(const event::ActivationRejected& e) const {
    return fmt::format("{} was rejected{}", ability_phrase(e.ability), under_key(e.key, false));
  }
  std::string operator()(const event::AbilityStarted& e) const {
    return fmt::format("started {}{}", e.ability.text(), under_key(e.key, e.server_key));
  }
  std::string operator()(const event::AbilityEnded& e) const {
    return fmt::format("{} {}{}{}", e.cancelled ? "cancelled" : "ended", e.ability.text(),
                       under_key(e.key, e.server_key), e.remote ? ", as the other side asked" : "");
  }

  std::string operator()(const event::EffectApplied& e) const {
    std::string_view verb = e.origin == Origin::predicted ? "predicted" : "applied";
    if (e.origin == Origin::replicated) verb = "received";
    if (named) return fmt::format("brought back {}", e.effect.text());
    return fmt::format("{} {}{}", verb, e.effect.text(), under_key(e.key, e.server_key));
  }
  std::string operator()(const event::EffectRemoved& e) const {
    if (e.cause == RemovalCause::rollback) return "rolled back " + target(e.handle);
    if (e.cause == RemovalCause::expired) return target(e.handle) + " expired";
    if (e.cause == RemovalCause::predicted && e.key != 0)
      return fmt::format("predicted the removal of {}{}", target(e.handle), under_key(e.key, false));
    return "removed " + target(e.handle) + aside(e.cause == RemovalCause::removed ? "" : to_string(e.cause));
  }
  std::string operator()(const event::ActionPredicted& e) const {
    return fmt::format("predicted {}{}{}", e.action.text(), under_key(e.key, false),
                       e.undo_on == UndoOn::reject ? ", to be undone only if rejected" : "");
  }
  std::string operator()(const event::ActionEnded& e) const {
    return e.cause == ActionEnd::rollback ? "rolled back " + target(e.handle)
                                          : target(e.handle) + " finished";
  }

  std::string operator()(const event::AttributeChanged& e) const {
    return fmt::format("the base of {} became {}", e.attribute.text(), number_text(e.base));
  }
  std::string operator()(const event::TagsChanged& e) const {
    if (e.removed.empty()) return "added the tags " + set_text(e.added);
    return (e.added.empty() ? "" : "added " + set_text(e.added) + " and ") + "removed the tags " +
           set_text(e.removed);
  }
  std::string operator()(const event::CuePlayed& e) const {
    return fmt::format("{} the {} cue {}{}{}", to_string(e.phase), to_string(e.origin), e.cue.text(),
                       under_key(e.key, e.server_key), e.tick ? fmt::format(" for tick {}", *e.tick) : "");
  }
  std::string operator()(const event::StateObserved& e) const {
    std::string seen;
    for (const AttributeValue& each : e.attributes) {
      seen +=
          fmt::format("{} {} {}", seen.empty() ? "" : ",", each.attribute.text(), number_text(each.value));
    }
    if (e.tags) seen += fmt::format("{} tags {}", seen.empty() ? "" : ",", set_text(*e.tags));
    return fmt::format("observed{}{}{}{}", seen, e.sync.empty() ? "" : " at sync ", e.sync,
                       e.ahead ? ", ahead of the server" : "");
  }

  std::string operator()(const event::TickSimulated& e) const {
    return fmt::format("simulated tick {} of {} with the input {}", e.tick, e.timeline.text(),
                       ticks::abridged(e.input));
  }
  std::string operator()(const event::TickConfirmed& e) const {
    return fmt::format("{} tick {} of {}", e.client ? "acknowledged" : "confirmed", e.tick,
                       e.timeline.text());
  }

  std::string operator()(const event::DataSent& e) const { return data_phrase("sent the", e); }
  std::string operator()(const event::DataReceived& e) const { return data_phrase("received the", e); }
  std::string operator()(const event::DataAwaited& e) const { return data_phrase("a task awaited the", e); }
  std::string operator()(const event::DataDelivered& e) const { return data_phrase("delivered the", e); }
  std::string operator()(const event::DataAbandoned& e) const {
    return data_phrase("a task gave up on the", e);
  }
  std::string operator()(const event::DataConsumed& e) const { return data_phrase("consumed the", e); }
};

}  // namespace

bool is_rollback(const EventBody& body) {
  const auto* effect = std::get_if<event::EffectRemoved>(&body);
  const auto* action = std::get_if<event::ActionEnded>(&body);
  return (effect != nullptr && effect->cause == RemovalCause::rollback) ||
         (action != nullptr && action->cause == ActionEnd::rollback);
}

std::string describe(const EventBody& body, Name named) { return std::visit(Describer{named}, body); }

}  // namespace hindsight::replay
