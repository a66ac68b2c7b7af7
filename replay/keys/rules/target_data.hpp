#pragma once

#include <string>

#include "replay/keys/rules/rule.hpp"

// Rules on the server's slots for target data and signals.
namespace hindsight::replay::rules {

inline Concern about_activation(const Check& check, const ActivationId& id, const Activation& activation) {
  Concern concern = check.about(id.key, activation.key_id);
  if (!concern.owner) concern.life = activation.started;
  return concern;
}

inline std::string slot_phrase(const ActivationId& id, const Slot& slot) {
  return fmt::format("the {} slot of {}", slot_name(slot.name), id.ability.text());
}

struct DataMissed {
  static constexpr RuleInfo kInfo{
      .name = "data-missed",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "A task is still listening at the end of a frame, at a slot whose value nobody has been given.",
      .cause = "the data came before the task did, and the task subscribed without looking in the slot",
      .help = "after subscribing, deliver a value that is already there",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"bolt","key":1}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"bolt","activation":1}
{"source":"server","type":"data_awaited","client":"alice","actor":"hero","ability":"bolt","activation":1}
{"source":"server","type":"source_stopped"}
)"};

  using Hears = List<fact::SlotUsed, fact::FrameEnded>;

  struct Meeting {
    ActivationId id;
    Name slot;
    double time = 0;
  };
  CountedVector<Meeting> this_frame;
  Purge purge;

  void on(Check& check, const fact::SlotUsed& used) {
    purge.when_due(this_frame,
                   [&](const Meeting& each) { return check.model().activations().find(each.id) == nullptr; });
    if ((used.use == fact::SlotUse::received && used.slot.listeners != 0) ||
        (used.use == fact::SlotUse::awaited && used.slot.undelivered)) {
      this_frame.push_back({used.id, used.slot.name, check.status().time});
    }
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    for (const auto& [id, name, time] : this_frame) {
      const Activation* activation = check.model().activations().find(id);
      if (activation == nullptr) continue;
      for (const Slot& slot : activation->slots) {
        if (slot.name != name || slot.listeners == 0 || !slot.undelivered) continue;
        check.report(kInfo, {.seq = std::max(slot.received, slot.awaited),
                             .time = time,
                             .about = about_activation(check, id, *activation),
                             .actor = id.actor,
                             .topic = name,
                             .concerns = {.ability = id.ability, .slot = name},
                             .message = fmt::format("a task waits at {}, which already holds its value",
                                                    slot_phrase(id, slot)),
                             .evidence = {slot.received, slot.awaited},
                             .frame = &frame,
                             .state = "the value is in the slot and should have been delivered"});
      }
    }
    this_frame.clear();
  }
};

struct StaleData {
  static constexpr RuleInfo kInfo{
      .name = "stale-data",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "A slot is delivered when it holds nothing new. A value is new once, or once for each task "
          "that was listening when it arrived.",
      .cause = "delivery does not clear a slot, and the task that got the value did not consume it",
      .help = "consume the slot as soon as its value is delivered",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"bolt","key":1}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"bolt","activation":1}
{"source":"server","type":"data_delivered","client":"alice","actor":"hero","ability":"bolt","activation":1}
{"source":"server","type":"data_delivered","client":"alice","actor":"hero","ability":"bolt","activation":1}
)"};

  using Hears = List<fact::SlotUsed>;

  static void on(Check& check, const fact::SlotUsed& used) {
    const Slot& slot = used.slot;
    if (used.use != fact::SlotUse::delivered || used.activation.running == 0) return;
    if (slot.undelivered || slot.owed != 0) return;
    check.report(kInfo, {.about = about_activation(check, used.id, used.activation),
                         .actor = used.id.actor,
                         .concerns = {.ability = used.id.ability, .slot = used.slot.name},
                         .message = fmt::format(
                             "{} was delivered {}", slot_phrase(used.id, slot),
                             slot.received != 0 ? "with no new value in it" : "before any value had arrived"),
                         .evidence = {slot.received, slot.delivered}});
  }
};

struct DataAfterEnd {
  static constexpr RuleInfo kInfo{
      .name = "data-after-end",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "A slot is delivered to an activation that is not running.",
      .cause = "a task's listener outlived its ability",
      .help = "remove an activation's listeners, and clear its slots, when it ends",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"bolt","key":1}
{"source":"server","type":"ability_ended","client":"alice","actor":"hero","ability":"bolt","key":1}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"bolt","activation":1}
{"source":"server","type":"data_delivered","client":"alice","actor":"hero","ability":"bolt","activation":1}
)"};

  using Hears = List<fact::SlotUsed>;

  static void on(Check& check, const fact::SlotUsed& used) {
    if (used.use != fact::SlotUse::delivered || used.activation.running != 0) return;
    const Ability* ability = check.model().activations().find_ability(used.id.actor, used.id.ability);
    const Seq ended = ability != nullptr && ability->last_ended_key == used.id.key ? ability->last_ended : 0;
    check.report(kInfo, {.about = about_activation(check, used.id, used.activation),
                         .actor = used.id.actor,
                         .concerns = {.ability = used.id.ability, .slot = used.slot.name},
                         .message = fmt::format("{} was delivered {}", slot_phrase(used.id, used.slot),
                                                ended != 0 ? "after the ability had ended"
                                                           : "while the ability was not running"),
                         .evidence = {ended, used.slot.received}});
  }
};

struct DataOverwritten {
  static constexpr RuleInfo kInfo{
      .name = "data-overwritten",
      .severity = Severity::warning,
      .needs = Needs::every_event,
      .fires_when = "A value arrives in a slot that still holds one that nobody has been given.",
      .cause = "the client sends faster than the server's task listens, and a slot holds one value",
      .help = "have the task listen again as soon as it has consumed a value, or send the values together",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"bolt","key":1}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"bolt","activation":1,"key":2}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"bolt","activation":1,"key":3}
)"};

  using Hears = List<fact::SlotUsed>;

  static void on(Check& check, const fact::SlotUsed& used) {
    if (used.use != fact::SlotUse::received || !used.slot.undelivered) return;
    check.report(kInfo, {.about = about_activation(check, used.id, used.activation),
                         .actor = used.id.actor,
                         .concerns = {.ability = used.id.ability, .slot = used.slot.name},
                         .message = fmt::format("a value in {} was overwritten before it was delivered",
                                                slot_phrase(used.id, used.slot)),
                         .evidence = {used.slot.received}});
  }
};

struct CutShort {
  static constexpr RuleInfo kInfo{
      .name = "cut-short",
      .severity = Severity::warning,
      .needs = Needs::every_event,
      .fires_when =
          "The client's end, not a cancel, stops the server's activation while that holds data which it has "
          "not used, or while a task of it is listening for some.",
      .cause = "the client finished first, and its end overtook the step that the server still had to run",
      .help = "let the server end the ability, or have the client wait for it before ending",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"sprint","key":1}
{"source":"server","type":"data_received","client":"alice","actor":"hero","ability":"sprint","activation":1,"slot":"sync"}
{"source":"server","type":"ability_ended","client":"alice","actor":"hero","ability":"sprint","key":1,"remote":true}
)"};

  using Hears = List<fact::SlotUsed, fact::Ended>;

  // An end stops its tasks, and a game may record that just before it records the end.
  struct Abandonment {
    const Activation* activation = nullptr;  // Only to compare with.
    Name slot{};
    Seq awaited = 0;
    Seq last = 0;
    double time = 0;
  };
  Abandonment latest;

  void on(Check& check, const fact::SlotUsed& used) {
    if (used.use != fact::SlotUse::abandoned) return;
    latest = {&used.activation, used.slot.name, used.slot.awaited, check.status().seq, check.status().time};
  }

  void on(Check& check, const fact::Ended& ended) const {
    const event::AbilityEnded& event = ended.event;
    const SourceStatus& now = check.status();
    if (!now.is_server() || !event.remote || event.cancelled || ended.activation == nullptr) return;
    const auto report = [&](std::string_view doing, Name slot, Seq since) {
      check.report(kInfo, {.about = check.about(event.key, ended.activation->key_id),
                           .actor = event.actor,
                           .concerns = {.ability = event.ability, .slot = slot},
                           .message = fmt::format(
                               "the client's end stopped {}{} while it {} its {} slot", event.ability.text(),
                               under_key(event.key, event.server_key), doing, slot_name(slot)),
                           .evidence = {ended.activation->started, since}});
    };
    for (const Slot& slot : ended.activation->slots) {
      if (slot.undelivered) return report("held unused data in", slot.name, slot.received);
      if (slot.listeners != 0) return report("was waiting at", slot.name, slot.awaited);
    }
    if (latest.activation == ended.activation && latest.last + 1 == now.seq && latest.time == now.time) {
      report("was waiting at", latest.slot, latest.awaited);
    }
  }
};

using TargetDataRules = List<DataMissed, StaleData, DataAfterEnd, DataOverwritten, CutShort>;

}  // namespace hindsight::replay::rules
