#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

#include "replay/keys/rules/effects.hpp"
#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

class SilentMisprediction {
 public:
  static constexpr RuleInfo kInfo{
      .name = "silent-misprediction",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .fires_when =
          "A key caught up and was never rejected, but no server applied an effect that the client had "
          "predicted under it. Every server's recording must be whole.",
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

  void on(Roster& roster, Party& client, const fact::Predicted& predicted) {
    const event::EffectApplied* effect = predicted.effect;
    if (effect == nullptr || predicted.issue == nullptr || UnpredictableEffect::forbids(*effect)) return;
    if (!roster.worth_waiting_for_servers() || !follows(client, *predicted.issue)) return;
    Ledger& ledger = ledgers_[{.first = client.name(), .number = predicted.issue->index}];
    ledger.note(effect->actor, effect->effect, client.model.status().seq);
    for (const Request& request : predicted.issue->requests) ledger.confirmed |= request.accepted;
  }

  void on(Roster&, Party& client, const fact::Verdict& verdict) {
    if (!verdict.accepted || verdict.issue == nullptr || !follows(client, *verdict.issue)) return;
    Ledger* ledger = find_in(ledgers_, NameTuple{.first = client.name(), .number = verdict.issue->index});
    if (ledger != nullptr) ledger->confirmed = true;
  }

  void on(Roster&, Party& client, const fact::Resolved& resolved) {
    const Issue& issue = resolved.issue;
    if (client.model.keys().restarted()) return;
    const auto found = ledgers_.find({.first = client.name(), .number = issue.index});
    if (found == ledgers_.end()) return;
    found->second.caught_up = issue.caught_up;
    if (issue.rejected != 0 || found->second.first_unapplied() == nullptr) ledgers_.erase(found);
  }

  void on(Roster& roster, Party& client, const ServerAct& act) {
    if (act.kind != ServerAct::Kind::applied) return;
    const NameTuple key{.first = client.name(), .number = act.index};
    auto found = ledgers_.find(key);
    if (found == ledgers_.end()) {
      if (!may_predict(roster, client, act.index)) return;
      found = ledgers_.try_emplace(key).first;
    }
    found->second.note(act.actor, act.what, 0);
    if (found->second.caught_up != 0 && found->second.first_unapplied() == nullptr) ledgers_.erase(found);
    purge_.when_due(ledgers_, [&](const auto& entry) {
      return entry.second.first_unapplied() == nullptr &&
             !may_predict(roster, roster.party(entry.first.first), entry.first.number);
    });
  }

  void finish(Roster& roster) {
    std::vector<NameTuple> keys;
    for (const auto& [key, ledger] : ledgers_) {
      const Party& client = roster.party(key.first);
      // Unless the client's recording goes on to the end, a rejection may still have been on its way.
      const bool never_rejected =
          ledger.confirmed || (client.model.status().whole() && !client.model.keys().restarted());
      if (ledger.caught_up != 0 && never_rejected && roster.silence_is_proof(client, key.number)) {
        keys.push_back(key);
      }
    }
    const auto rank = [](const NameTuple& key) { return std::tuple(key.first.text(), key.number); };
    std::sort(keys.begin(), keys.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    for (const NameTuple& key : keys) report(roster.party(key.first), key.number, ledgers_.at(key));
  }

 private:
  // A key with more different effects than this is not judged, which keeps the search short.
  static constexpr std::size_t kMaxEffects = 64;

  struct Effect {
    Name actor{};
    Name effect{};
    Seq predicted = 0;
    bool applied = false;
  };

  // The effects that either side has under one key.
  struct Ledger {
    SmallVector<Effect, 3> effects;
    Seq caught_up = 0;
    bool confirmed = false;

    // `predicted` is 0 for the server's.
    void note(Name actor, Name effect, Seq predicted) {
      if (effects.size() > kMaxEffects) return;
      auto known = std::find_if(effects.begin(), effects.end(), [&](const Effect& each) {
        return each.actor == actor && each.effect == effect;
      });
      if (known == effects.end()) known = effects.insert(known, {actor, effect});
      if (predicted == 0) known->applied = true;
      if (known->predicted == 0) known->predicted = predicted;
    }

    const Effect* first_unapplied() const {
      if (effects.size() > kMaxEffects) return nullptr;
      const Effect* first = nullptr;
      for (const Effect& each : effects) {
        if (!each.applied && (first == nullptr || each.predicted < first->predicted)) first = &each;
      }
      return first;
    }
  };

  static bool follows(const Party& client, const Issue& issue) {
    return !client.model.keys().restarted() && client.is_in_step(issue.index);
  }

  static bool may_predict(const Roster& roster, const Party& client, KeyIndex index) {
    if (!roster.may_testify(client) || client.has_lapped(index)) return false;
    const Issue* issue = client.model.keys().find(KeyId{client.name(), index}.number());
    return issue == nullptr || issue->index != index || !issue->resolved();
  }

  static void report(Party& client, KeyIndex index, const Ledger& ledger) {
    const Effect* effect = ledger.first_unapplied();
    if (effect == nullptr) return;
    const KeyId id{client.name(), index};
    client.check.report(kInfo,
                        {.seq = ledger.caught_up,
                         .about = {id.number(), id},
                         .actor = effect->actor,
                         .message = fmt::format("{} was predicted under key {}, which was not rejected, but "
                                                "the server never applied it",
                                                effect->effect.text(), id.number()),
                         .evidence = {effect->predicted}});
  }

  TupleMap<Ledger> ledgers_;  // By client and key index.
  Purge purge_;
};

}  // namespace hindsight::replay::rules
