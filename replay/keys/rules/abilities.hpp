#pragma once

#include <string>
#include <string_view>

#include "replay/keys/rules/rule.hpp"
#include "replay/match/match.hpp"

// Rules on where and how often an ability runs.
namespace hindsight::replay::rules {

// A grant from before a gap may since have been replaced.
inline bool grant_holds(const Check& check, const Ability* ability) {
  return ability != nullptr && ability->granted != 0 && ability->granted >= check.status().last_gap;
}

struct DoubleEnd {
  static constexpr RuleInfo kInfo{
      .name = "double-end",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "An activation ends that is not running.",
      .cause =
          "a cancel and the ability's own end both run, or an end from the other side crosses this side's",
      .help = "make ending do nothing unless the activation is running",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","actor":"hero","ability":"dash","key":1,"client":"alice"}
{"source":"server","type":"ability_ended","actor":"hero","ability":"dash","key":1,"client":"alice"}
{"source":"server","type":"ability_ended","actor":"hero","ability":"dash","key":1,"client":"alice"}
)"};

  using Hears = List<fact::Ended>;

  static void on(Check& check, const fact::Ended& ended) {
    if (ended.activation != nullptr) return;
    const event::AbilityEnded& event = ended.event;
    const Seq earlier = ended.ability.last_ended_key == event.key ? ended.ability.last_ended : 0;
    check.report(kInfo, {.about = check.about(event.key),
                         .actor = event.actor,
                         .concerns = {.ability = event.ability},
                         .message = fmt::format("{}{} ended {}", event.ability.text(),
                                                under_key(event.key, event.server_key),
                                                earlier != 0 ? "a second time" : "when it was not running"),
                         .evidence = {earlier}});
  }
};

struct PolicyViolation {
  static constexpr RuleInfo kInfo{
      .name = "policy-violation",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "An ability starts where its net policy forbids. On a client: a `server_only` one, a "
          "`server_initiated` one with no server key, a `local_predicted` one with no client key, or "
          "one that another client owns. On the server: a `local_only` one that a client owns.",
      .cause = "an event that both sides see triggers the ability on both",
      .help = "check the policy and the owner first, and pass the request to the side that may start it",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"ability_granted","actor":"hero","ability":"revive","net_policy":"server_only","instancing":"per_actor"}
{"source":"alice","type":"ability_started","actor":"hero","ability":"revive"}
)"};

  using Hears = List<fact::Started>;

  static void on(Check& check, const fact::Started& started) {
    if (!grant_holds(check, &started.ability)) return;
    const std::string_view fault = fault_in(check, started);
    if (fault.empty()) return;
    check.report(kInfo, {.about = check.about(started.event.key),
                         .actor = started.event.actor,
                         .concerns = {.ability = started.event.ability},
                         .message = fmt::format("{} is {}, but {}", started.event.ability.text(),
                                                to_string(started.ability.net_policy), fault),
                         .evidence = {started.ability.granted}});
  }

  static std::string_view fault_in(const Check& check, const fact::Started& started) {
    const NetPolicy policy = started.ability.net_policy;
    const Name owner = started.ability.owner;
    if (check.status().is_server()) {
      return policy == NetPolicy::local_only && owner ? "the server started it for a client's actor" : "";
    }
    if (!check.status().is_client()) return "";
    const bool server_key = started.event.key != 0 && started.event.server_key;
    const bool client_key = started.event.key != 0 && !started.event.server_key;
    if (policy == NetPolicy::server_only) return "a client started it";
    if (policy == NetPolicy::server_initiated && !server_key) return "a client started it with no server key";
    if (policy == NetPolicy::local_predicted && !client_key)
      return "a client started it with no key of its own";
    return owner && !answers_to(check.model().name().text(), owner.text())
               ? "a client that does not own it started it"
               : "";
  }
};

struct InstancingViolation {
  static constexpr RuleInfo kInfo{
      .name = "instancing-violation",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when =
          "A `non_instanced` ability sends or awaits data. Or, in a source that is not partial, a "
          "`per_actor` ability starts while it is running.",
      .cause = "the ability keeps state that its instancing policy has no room for",
      .help =
          "make it per_execution, or end the running activation first and keep tasks out of non_instanced "
          "ones",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"ability_granted","actor":"hero","ability":"wave","net_policy":"local_only","instancing":"per_actor"}
{"source":"alice","type":"ability_started","actor":"hero","ability":"wave"}
{"source":"alice","type":"ability_started","actor":"hero","ability":"wave"}
)"};

  using Hears = List<fact::Started, event::DataSent, event::DataAwaited>;

  static void on(Check& check, const fact::Started& started) {
    const Ability& ability = started.ability;
    if (ability.running == 0 || !ability.is(Instancing::per_actor)) return;
    if (!check.can_judge(Needs::every_event)) return;
    check.report(kInfo,
                 {.about = check.about(started.event.key),
                  .actor = started.event.actor,
                  .concerns = {.ability = started.event.ability},
                  .message = fmt::format("{} is per_actor, but it started while it was already running",
                                         started.event.ability.text()),
                  .evidence = {ability.granted, ability.last_started}});
  }

  static void on(Check& check, const event::DataSent& data) { require_instance(check, data, "sent"); }
  static void on(Check& check, const event::DataAwaited& data) { require_instance(check, data, "awaited"); }

  template <class Data>
  static void require_instance(Check& check, const Data& data, std::string_view verb) {
    const Ability* ability = check.model().activations().find_ability(data.actor, data.ability);
    if (!grant_holds(check, ability) || !ability->is(Instancing::non_instanced)) return;
    check.report(kInfo, {.about = check.about(data.activation),
                         .actor = data.actor,
                         .concerns = {.ability = data.ability},
                         .message = fmt::format("{} is non_instanced and can have no tasks, but it {} data",
                                                data.ability.text(), verb),
                         .evidence = {ability->granted}});
  }
};

struct PolicyRace {
  static constexpr RuleInfo kInfo{
      .name = "policy-race",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when =
          "The server refuses a predicted ability because a `server_initiated` or `server_only` one is "
          "in its way.",
      .cause =
          "the client cannot know in time that the blocker has started, so pressing both always mispredicts",
      .help = "make the blocked ability server_initiated too",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_granted","actor":"hero","ability":"roar","net_policy":"server_initiated","instancing":"per_actor"}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"dash","key":1,"blocked_by":"roar"}
)"};

  using Hears = List<event::ActivationRefused>;

  static void on(Check& check, const event::ActivationRefused& refused) {
    if (refused.key == 0 || !refused.blocked_by) return;
    const Ability* blocker = check.model().activations().find_ability(refused.actor, refused.blocked_by);
    if (!grant_holds(check, blocker)) return;
    const NetPolicy policy = blocker->net_policy;
    if (policy != NetPolicy::server_initiated && policy != NetPolicy::server_only) return;
    check.report(
        kInfo, {.about = check.about(refused.key),
                .actor = refused.actor,

                // One blocker races with every ability that it blocks.
                .concerns = {.blocked_by = refused.blocked_by},
                .context = {.ability = refused.ability},
                .message = fmt::format("{} was predicted, and refused because of {}, which is {}",
                                       refused.ability.text(), refused.blocked_by.text(), to_string(policy)),
                .evidence = {blocker->granted, blocker->last_started}});
  }
};

using AbilityRules = List<DoubleEnd, PolicyViolation, InstancingViolation, PolicyRace>;

}  // namespace hindsight::replay::rules
