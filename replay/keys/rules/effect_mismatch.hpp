#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

#include "replay/keys/rules/effects.hpp"
#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

// Pairs the effects that a client predicted under a key with those that a server applied under it.
class EffectMismatch {
 public:
  static constexpr RuleInfo kInfo{
      .name = "silent-misprediction",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .fires_when =
          "A key caught up and was never rejected, but no server applied an effect that the client had "
          "predicted under it. Every server's recording must be whole. A later step of a predicted "
          "activation "
          "is exempt if the server refused the activation, or cancelled it before using that step's data. "
          "The rule is off under the trait `acks_answer`, where this is what a refusal looks like.",
      .cause =
          "the ability took another branch on the server, or failed to pay its cost there; the player sees "
          "the value move and then jump back",
      .help = "check on both sides, before activating, whatever decides that the effect applies",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1}
{"source":"alice","type":"key_caught_up","key":1}
{"source":"alice","type":"effect_removed","handle":1,"cause":"rollback"}
{"source":"alice","type":"source_stopped"}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"source_stopped"}
)"};

  static constexpr RuleInfo kAlso{
      .name = "wrong-amount",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .fires_when =
          "The server applied the same effect to the same actor under a key, with other modifiers than the "
          "client had predicted. An effect that is recorded with no modifiers on either side is not "
          "compared.",
      .cause =
          "the amount depends on something that the two sides see differently, so the player sees the value "
          "jump",
      .help = "compute the amount from replicated state alone, or send it with the request",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"predicted","key":1,"modifiers":[{"attribute":"mana","op":"add","value":-10}]}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"effect_applied","handle":1,"actor":"hero","effect":"dash_cost","origin":"authority","instant":true,"key":1,"client":"alice","modifiers":[{"attribute":"mana","op":"add","value":-50}]}
)"};

  using Hears =
      List<event::DataSent, fact::Predicted, fact::Verdict, fact::Resolved, fact::Orphaned, ServerAct>;

  void on(Roster& roster, Side& client, const event::DataSent& sent) {
    const Issue* step = client.model.keys().find(sent.key);
    const KeyId activation = client.model.subject();
    if (step == nullptr || !activation || step->index == activation.index || !step->requests.empty()) return;
    if (step->resolved() || !client.can_pair(step->index)) return;
    const NameTuple key{.first = client.name(), .number = step->index};
    if (roster.worth_waiting_for_servers() || ledgers_.contains(key))
      ledgers_[key].step_of = {client.name(), sent.ability, {}, activation.index};
  }

  void on(Roster& roster, Side& client, const fact::Predicted& predicted) {
    const event::EffectApplied* effect = predicted.effect;
    if (effect == nullptr || predicted.issue == nullptr || UnpredictableEffect::forbids(*effect)) return;
    if (!client.can_pair(predicted.issue->index)) return;
    const NameTuple key{.first = client.name(), .number = predicted.issue->index};
    if (!roster.worth_waiting_for_servers() && !ledgers_.contains(key)) return;
    Ledger& ledger = ledgers_[key];
    ledger.note({effect->actor,
                 effect->effect,
                 {},
                 client.status().seq,
                 client.status().time,
                 {effect->modifiers.begin(), effect->modifiers.end()}});
    for (const Request& request : predicted.issue->requests) ledger.confirmed |= request.accepted;
    if (!predicted.issue->requests.empty()) ledger.ability = predicted.issue->requests.front().ability;
  }

  void on(Roster&, Side& client, const fact::Verdict& verdict) {
    if (!verdict.accepted || verdict.issue == nullptr || client.model.keys().went_back()) return;
    Ledger* ledger = find_in(ledgers_, NameTuple{.first = client.name(), .number = verdict.issue->index});
    if (ledger != nullptr) ledger->confirmed = true;
  }

  void on(Roster&, Side& client, const fact::Orphaned& orphaned) {
    Ledger* ledger = find_in(ledgers_, NameTuple{.first = client.name(), .number = orphaned.issue.index});
    if (ledger != nullptr) ledger->is_orphaned = true;
  }

  void on(Roster&, Side& client, const fact::Resolved& resolved) {
    const Issue& issue = resolved.issue;
    if (client.model.keys().went_back()) return;
    const auto found = ledgers_.find({.first = client.name(), .number = issue.index});
    if (found == ledgers_.end()) return;
    if (std::exchange(found->second.caught_up, issue.caught_up) != issue.caught_up)
      found->second.caught_up_at = client.status().time;
    if (issue.rejected != 0 || found->second.balances()) ledgers_.erase(found);
  }

  void on(Roster& roster, Side& client, const ServerAct& act) {
    if (act.cut_off_from != 0 && act.server_key == 0) note_cancel(roster, client, act);
    if (act.kind != ServerAct::Kind::applied && act.kind != ServerAct::Kind::got_data) return;
    const NameTuple key{.first = client.name(), .number = act.index};
    auto found = ledgers_.find(key);
    if (found == ledgers_.end()) {
      if (!may_predict(roster, client, act.index)) return;
      found = ledgers_.try_emplace(key).first;
    }
    if (act.kind == ServerAct::Kind::applied) {
      found->second.note({act.actor, act.what, act.server, act.seq, act.time, act.modifiers});
    } else if (found->second.data_came == 0) {
      found->second.data_came = act.seq;
    }
    if (found->second.caught_up != 0 && found->second.balances()) ledgers_.erase(found);
    purge_.when_due(ledgers_, [&](const auto& entry) {
      return entry.second.balances() &&
             !may_predict(roster, roster.side(entry.first.first), entry.first.number);
    });
  }

  std::size_t unpaired() const { return ledgers_.size(); }

  void finish(Roster& roster) {
    std::vector<NameTuple> keys;
    keys.reserve(ledgers_.size());
    for (const auto& entry : ledgers_) keys.push_back(entry.first);
    std::ranges::sort(keys, {},
                      [](const NameTuple& key) { return std::tuple(key.first.text(), key.number); });
    for (const NameTuple& key : keys) {
      Side& client = roster.side(key.first);
      const Ledger& ledger = ledgers_.at(key);
      if (ledger.is_full()) {
        for (const RuleInfo* rule : {&kInfo, &kAlso})
          client.check.skip(*rule,
                            "has a key under which the two sides apply more than 128 different effects");
        continue;
      }
      if (!is_cut_off(ledger)) report_unapplied(roster, client, {key.first, key.number}, ledger);
      report_amount(roster, client, {key.first, key.number}, ledger);
    }
  }

 private:
  // One side's application of an effect.
  struct Application {
    Name actor{};
    Name effect{};
    Name server{};  // Absent for a prediction.
    Seq seq = 0;
    double time = 0;
    SmallVector<Modifier, 1> modifiers;

    bool is_of_same(const Application& other) const { return actor == other.actor && effect == other.effect; }
    bool agrees_with(const Application& other) const {
      return is_of_same(other) && amounts_agree({modifiers.data(), modifiers.size()},
                                                {other.modifiers.data(), other.modifiers.size()});
    }
  };

  // The different applications that either side has under one key, each side's oldest first.
  struct Ledger {
    SmallVector<Application, 4> all;
    Name ability{};       // The first that was requested under the key.
    NameTuple step_of{};  // The activation that data was sent for under the key, as in `cancels_`.
    Seq data_came = 0;    // On the server.
    Seq caught_up = 0;
    double caught_up_at = 0;
    bool confirmed = false;
    bool is_orphaned =
        false;  // Its actor, world or activation went first, so the server need not have acted.

    // Past this many a key is not judged, which keeps the searches short.
    bool is_full() const { return all.size() > 128; }

    void note(Application added) {
      const auto repeats = [&](const Application& each) {
        return each.server == added.server && each.modifiers.empty() == added.modifiers.empty() &&
               each.agrees_with(added);
      };
      if (!is_full() && std::ranges::none_of(all, repeats)) all.push_back(std::move(added));
    }

    // The first of a server's applications that fits the prediction, or null.
    const Application* answer_to(const Application& prediction,
                                 bool (Application::*fits)(const Application&) const) const {
      const auto found =
          std::ranges::find_if(all, [&](auto& each) { return each.server && (prediction.*fits)(each); });
      return found != all.end() ? &*found : nullptr;
    }

    // Whether a server has applied each prediction as it was made.
    bool balances() const {
      return !is_full() && std::ranges::all_of(all, [&](const Application& each) {
        return each.server || answer_to(each, &Application::agrees_with) != nullptr;
      });
    }
  };

  // A server's refusal of a predicted activation, or its own cancel of one.
  struct Cancel {
    Seq cut_off_from = 0;
    KeyIndex newest_served = 0;
  };

  // Whether the key is of a step that a cancel kept the server from running.
  bool is_cut_off(const Ledger& ledger) const {
    const Cancel* cancel = find_in(cancels_, ledger.step_of);
    return cancel != nullptr && (ledger.data_came == 0 || ledger.data_came >= cancel->cut_off_from);
  }

  void note_cancel(Roster& roster, const Side& client, const ServerAct& act) {
    if (cancels_purge_.is_due(cancels_)) forget_cancels(roster);
    cancels_[{client.name(), act.what, {}, act.index}] = {act.cut_off_from,
                                                          client.newest_served.value_or(act.index)};
  }

  // Forgets the cancels that no more steps can cross, and the steps that they excuse.
  void forget_cancels(Roster& roster) {
    // A client has heard of a cancel long before it has issued this many more keys.
    constexpr KeyIndex kKeysToHear = 4096;
    erase_if(ledgers_, [&](auto& entry) {
      Ledger& ledger = entry.second;
      if (!is_cut_off(ledger)) return false;
      ledger.is_orphaned = true;
      return ledger.caught_up != 0 &&
             std::ranges::none_of(ledger.all, [](auto& each) { return static_cast<bool>(each.server); });
    });
    cancels_purge_.when_due(cancels_, [&](const auto& entry) {
      const Side& client = roster.side(entry.first.first);
      return !roster.may_testify(client) ||
             client.model.keys().clock().newest() - entry.second.newest_served > kKeysToHear;
    });
  }

  static bool may_predict(const Roster& roster, const Side& client, KeyIndex index) {
    if (!roster.may_testify(client) || client.has_lapped(index)) return false;
    const Issue* issue = client.model.keys().find(KeyId{client.name(), index}.number());
    return issue == nullptr || issue->index != index || !issue->resolved();
  }

  static void report_unapplied(Roster& roster, Side& client, KeyId id, const Ledger& ledger) {
    // Unless the client's recording goes on to the end, a rejection may still have been on its way.
    const bool never_rejected =
        ledger.confirmed || (client.status().whole() && !client.model.keys().went_back());
    if (ledger.caught_up == 0 || ledger.is_orphaned || !never_rejected || client.status().traits.acks_answer)
      return;
    for (const Application& each : ledger.all) {
      if (each.server || ledger.answer_to(each, &Application::is_of_same) != nullptr) continue;
      if (!roster.silence_is_proof(client, kInfo, id.index)) return;
      return roster.report_paired(
          client, client, kInfo,
          {.seq = ledger.caught_up,
           .time = ledger.caught_up_at,
           .about = key_concern(id),
           .actor = each.actor,
           .concerns = {.effect = each.effect},
           .context = {.ability = ledger.ability},
           .message = fmt::format("{} was predicted under key {}, which was not rejected, but "
                                  "the server never applied it",
                                  each.effect.text(), id.number()),
           .evidence = {each.seq},
           .unless = client.model.has_had_verdicts() ? "" : kUnlessAcksAnswer});
    }
  }

  static void report_amount(Roster& roster, Side& client, KeyId id, const Ledger& ledger) {
    const auto was_predicted = [&](const Application& applied) {
      return std::ranges::any_of(ledger.all,
                                 [&](auto& each) { return !each.server && each.agrees_with(applied); });
    };
    for (const Application& own : ledger.all) {
      if (own.server || ledger.answer_to(own, &Application::agrees_with) != nullptr) continue;
      for (const Application& theirs : ledger.all) {
        if (!theirs.server || !theirs.is_of_same(own) || was_predicted(theirs)) continue;
        return roster.report_paired(
            client, client, kAlso,
            {.seq = own.seq,
             .time = own.time,
             .about = key_concern(id),
             .actor = own.actor,
             .concerns = {.effect = own.effect},
             .context = {.ability = ledger.ability},
             .message = fmt::format("{} under key {} was predicted as {}, but the server applied {}",
                                    own.effect.text(), id.number(),
                                    amounts_text({own.modifiers.data(), own.modifiers.size()}),
                                    amounts_text({theirs.modifiers.data(), theirs.modifiers.size()})),
             .evidence = {{theirs.server, theirs.seq}}});
      }
    }
  }

  TupleMap<Ledger> ledgers_;  // By client and key index.
  Purge purge_;
  TupleMap<Cancel> cancels_;  // By client, ability and key index.
  Purge cancels_purge_;
};

}  // namespace hindsight::replay::rules
