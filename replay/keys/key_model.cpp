#include "replay/keys/key_model.hpp"

#include <algorithm>

#include "replay/keys/rules/all.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay {
namespace {

class KeyModel;

// Stands in for a Reporter when rules are shown a ServerAct. They can always judge one, since an act is
// relayed only from a server that was not partial when it acted.
struct ServerWasWhole {
  static bool can_judge(Needs /*needs*/) { return true; }
};

// Shows what one source's fold finds to that source's rules, and to the match's.
class SideChecker final : public Forwarder<SideChecker, fact::All> {
 public:
  SideChecker(KeyModel& owner, const CheckedMatch& match, CheckedSource& source)
      : side(match, source, *this), owner_(&owner) {
    // A rule may look back at an actor for as long as the timeout, and `flicker` for a second.
    side.model.forget_idle_actors(std::max(match.options.timeout_seconds, 1.0) + 1);
  }

  template <class Input>
  void show(const Input& input);

  void retire() {
    side.model.retire();
    rules_ = rules::SourceRules();
  }

  Side side;
  Name last_named{};  // On a server: the client that its latest key belonged to.

 private:
  KeyModel* owner_;
  rules::SourceRules rules_;
};

// Gives each source a fold and the rules that judge it alone, and relays what servers did under a client's
// keys to the rules that compare two sides.
class KeyModel final : public Model {
 public:
  explicit KeyModel(CheckedMatch& match) : match_(&match), roster_(match) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& step) override {
    SideChecker& checker = checker_of(source);
    Side& side = checker.side;
    side.model.apply(event, step);
    if (side.lost_acts) roster_.lose_step();
    std::visit([&](const auto& body) { show_event(checker, body); }, event.body);
    if (!side.early_acts.empty() && side.model.keys().clock().started()) deliver_early_acts(side);
    if (match_->can_read_again) mind_step(side);
  }

  void retire(CheckedSource& source) override {
    add_checkers();
    SideChecker& checker = checker_of(source);
    checker.retire();
    rules_.get<rules::Divergence>().retire(roster_, checker.side);
  }

  Pace pace_of(const CheckedSource& source) const override {
    constexpr KeyIndex kSlack = 64;
    if (source.place >= checkers_.size() || source.status().partial) return Pace::level;
    const Side& client = roster_.at(source.place);
    // Once the counter has gone back, key numbers no longer tell how far the client has got.
    if (client.model.keys().went_back()) return client.unpaired_verdicts > kSlack ? Pace::ahead : Pace::level;
    const KeyClock& clock = client.model.keys().clock();
    const KeyIndex lead = clock.newest() - client.newest_served.value_or(clock.first());
    if (lead < 0 || !client.early_acts.empty()) return Pace::behind;
    const auto& divergence = rules_.get<rules::Divergence>();
    // It may join much later. But it must keep up with a server's labels, which are not remembered for long.
    if (clock.started() && client.named_by.empty() && !divergence.has_server_labels()) return Pace::ahead;
    return lead > kSlack ? Pace::ahead : divergence.pace_of(client);
  }

  void end_backlog() override { rules_.get<rules::Divergence>().release_overdue(roster_); }

  void finish() override {
    add_checkers();
    for (Side* side : roster_.sides()) {
      side->source->present ? deliver_early_acts(*side) : drop_early_acts(*side);
    }
    rules_.finish(roster_);
    for (Side* side : roster_.sides()) {
      roster_.release(*side);
      if (side->source->present && side->status().is_client() && roster_.has_server()) note_unpaired(*side);
    }
    for (Side* side : roster_.sides()) {
      side->check.release_doubted(true);
      if (roster_.has_server()) continue;
      for (const RuleInfo* rule : side->check.wanting_a_server)
        side->check.skip(*rule, "was rejected, and no server recorded why", 0);
    }
    note_absent_clients();
  }

  // Takes what a source that is not partial has found, once that source's own rules have seen it.
  template <class Input>
  void show(SideChecker& checker, const Input& input) {
    if (!match_->lost_step) rules_.show(input, checker.side.check, roster_, checker.side);
    follow(checker, input);
  }

 private:
  using Kind = ServerAct::Kind;

  SideChecker& checker_of(const CheckedSource& source) {
    if (checkers_.size() <= source.place) add_checkers();
    return *checkers_[source.place];
  }

  void add_checkers() {
    while (checkers_.size() < match_->sources.size()) {
      checkers_.push_back(make_counted<SideChecker>(*this, *match_, match_->sources[checkers_.size()]));
      roster_.add(checkers_.back()->side);
    }
  }

  Side& client_named(Name name) {
    constexpr std::size_t kMostNames = 4 * limits::kMaxMatchSources;
    if (match_->sources.size() - match_->present >= kMostNames && !match_->places.contains(name)) {
      throw PastLimit("the match names more than {} clients that are no source", kMostNames);
    }
    return checker_of(match_->source_named(name)).side;
  }

  template <class Body>
  void show_event(SideChecker& checker, const Body& body) {
    checker.show(body);
    Side& side = checker.side;
    if (!side.status().is_server()) return;
    note_naming(checker, side.model.subject().client);
    if constexpr (requires { body.client; }) {
      if (body.client && body.client != checker.last_named && body.client != side.name())
        note_partners(side, client_named(body.client));
    }
  }

  // One side may come long before the other, or alone. Its records are not kept for that long if the match
  // can be read again instead.
  void mind_step(const Side& fed) {
    constexpr std::uint64_t kEventsPerLook = 256;
    constexpr std::size_t kMostForOneSide = 4096;
    constexpr std::size_t kMostForTwo = 65536;
    // Reading in step lets each client lead by some keys. Were that too much, no reading could regain step.
    constexpr std::size_t kLeadOfAClient = 512;
    if (++fed_ % kEventsPerLook == 0 || fed.status().stopped) {
      const std::size_t most =
          roster_.has_both_sides() ? kMostForTwo + roster_.clients() * kLeadOfAClient : kMostForOneSide;
      if (rules_.unpaired() > most) roster_.lose_step();
    }
    if (!match_->lost_step || std::exchange(dropped_records_, true)) return;
    rules_ = rules::MatchRules();
    for (Side* side : roster_.sides()) {
      drop_early_acts(*side);
      side->held = CountedVector<Side::Held>();
    }
  }

  void note_partners(Side& server, Side& client) {
    if (CheckedMatch::make_partners(*server.source, *client.source))
      rules_.get<rules::Divergence>().on_partners(roster_, server, client);
  }

  void note_naming(SideChecker& server, Name name) {
    if (!name || name == server.side.name() || std::exchange(server.last_named, name) == name) return;
    Side& client = client_named(name);
    std::vector<Side::Naming>& named_by = client.named_by;
    if (std::ranges::find(named_by, &server.side, &Side::Naming::server) != named_by.end()) return;
    named_by.push_back({&server.side, server.side.status().seq, server.side.status().time});
    match_->note_change(*client.source);
    note_partners(server.side, client);
  }

  template <class Input>
  void follow(SideChecker&, const Input&) {}

  static void follow(SideChecker& checker, const fact::Verdict& verdict) {
    Side& client = checker.side;
    if (!verdict.is_first_answer() || client.has_lapped(verdict.issue->index)) return;
    client.out_of_step = !client.is_in_step(verdict.issue->index);
    client.newest_answered = std::max(client.newest_answered, std::optional(verdict.issue->index));
  }

  static void follow(SideChecker& checker, const event::WorldEnded&) {
    const KeyClock& clock = checker.side.model.keys().clock();
    std::vector<KeyIndex>& ends = checker.side.world_ends;
    if (clock.started() && (ends.empty() || ends.back() < clock.newest())) ends.push_back(clock.newest());
  }

  void follow(SideChecker& checker, const event::ActivationAccepted& accepted) {
    relay(checker, checker.side.model.subject(),
          {.kind = Kind::accepted, .actor = accepted.actor, .what = accepted.ability});
  }

  void follow(SideChecker& checker, const event::ActivationRefused& refused) {
    relay(checker, checker.side.model.subject(),
          {.kind = Kind::refused,
           .actor = refused.actor,
           .what = refused.ability,
           .cut_off_from = checker.side.status().seq});
  }

  void follow(SideChecker& checker, const event::EffectApplied& applied) {
    const KeyId key = checker.side.model.subject();
    if (!key || !checker.side.status().is_server()) return;
    relay(checker, key,
          {.kind = Kind::applied,
           .actor = applied.actor,
           .what = applied.effect,
           .modifiers = {applied.modifiers.begin(), applied.modifiers.end()}});
  }

  void follow(SideChecker& checker, const event::DataReceived& data) {
    const KeyClock* clock = checker.side.model.clock_of(data.client);
    if (clock != nullptr && data.key != 0)
      relay(checker, {data.client, clock->locate(data.key)}, {.kind = Kind::got_data});
  }

  void follow(SideChecker& checker, const fact::Started& started) {
    const event::AbilityStarted& event = started.event;
    relay_run(checker, Kind::started, {event.actor, event.ability, event.client, event.key}, event.server_key,
              checker.side.model.subject());
  }

  void follow(SideChecker& checker, const fact::Ended& ended) {
    if (ended.activation == nullptr) return;
    Seq cut_off_from = 0;
    if (ended.event.cancelled && !ended.event.remote) {
      cut_off_from = checker.side.status().seq;
      for (const Slot& slot : ended.activation->slots) {
        if (slot.undelivered) cut_off_from = std::min(cut_off_from, slot.received);
      }
    }
    relay_run(checker, Kind::ended, ended.id, ended.activation->server_key, ended.activation->key_id,
              cut_off_from);
  }

  void follow(SideChecker& checker, const fact::Interrupted& interrupted) {
    relay_run(checker, Kind::interrupted, interrupted.id, interrupted.activation.server_key,
              interrupted.activation.key_id);
  }

  void relay_run(SideChecker& server, Kind kind, const ActivationId& id, bool server_key, KeyId key,
                 Seq cut_off_from = 0) {
    if (server_key && id.key == 0) return;
    relay(server, server_key ? KeyId{id.client} : key,
          {.kind = kind,
           .server_key = server_key ? id.key : Key{0},
           .actor = id.actor,
           .what = id.ability,
           .cut_off_from = cut_off_from});
  }

  // Tells the rules that compare two sides what a server did for a client.
  void relay(SideChecker& checker, KeyId key, ServerAct act) {
    const Side& server = checker.side;
    if (!server.status().is_server() || !key || key.client == server.name()) return;
    Side& client = client_named(key.client);
    act.server = server.name();
    act.seq = server.status().seq;
    act.time = server.status().time;
    if (act.server_key != 0) return show_act(client, act);
    if (act.is_verdict()) {
      const Ability* ability = server.model.activations().find_ability(act.actor, act.what);
      act.is_predicted_ability =
          ability == nullptr || ability->granted == 0 || ability->net_policy == NetPolicy::local_predicted;
    }

    note_naming(checker, key.client);
    act.index = key.index;
    const KeyIndex first = server.model.clock_of(key.client)->first();
    if (client.model.keys().clock().started()) {
      deliver(client, act, first);
    } else if (roster_.may_testify(client) || client.status().whole()) {
      keep_early_act(client, std::move(act), first);
    }
  }

  void keep_early_act(Side& client, ServerAct act, KeyIndex server_first) {
    constexpr std::size_t kMostEarlyActs = 1024;
    if (client.lost_acts || match_->lost_step) return;
    client.early_acts.emplace_back(std::move(act), server_first);
    // If the client's events come after all, the match is read again.
    if (!match_->can_read_again || client.early_acts.size() <= kMostEarlyActs) return;
    drop_early_acts(client);
    if (client.source->present) roster_.lose_step();
  }

  static void drop_early_acts(Side& client) {
    client.lost_acts = true;
    client.early_acts = decltype(client.early_acts)();
  }

  void show_act(Side& client, const ServerAct& act) {
    if (!match_->lost_step) rules_.show(act, ServerWasWhole(), roster_, client);
  }

  void deliver(Side& client, ServerAct& act, KeyIndex server_first) {
    const KeyClock& clock = client.model.keys().clock();
    if (clock.started()) act.index = as_client_counts(act.index, clock.first(), server_first);
    client.newest_served = std::max(client.newest_served, std::optional(act.index));
    show_act(client, act);
  }

  void deliver_early_acts(Side& client) {
    for (auto& [act, first] : std::exchange(client.early_acts, {})) deliver(client, act, first);
  }

  // Tells the verdict of each reason for which a client's keys were not paired with a server's.
  void note_unpaired(Side& client) {
    const auto skip_pairing = [&](std::string_view reason, const RuleInfo* except = nullptr) {
      std::vector<const RuleInfo*> pairing;
      RuleSet<rules::PairingRules, rules::MatchFacts>::list(pairing);
      for (const RuleInfo* rule : pairing) {
        if (rule != except) client.check.skip(*rule, reason, 0);
      }
    };
    const KeyTable& keys = client.model.keys();
    if (client.status().partial || !keys.clock().started()) return;
    if (const std::string_view obstacle = roster_.obstacle_to_pairing(client); !obstacle.empty())
      return skip_pairing(obstacle);
    if (keys.went_back())
      skip_pairing("counted its keys back with no world_ended", &rules::VerdictMismatch::kInfo);
    if (!client.is_in_step(keys.clock().newest())) skip_pairing("went through 16,383 keys with no verdict");
    if (client.status().traits.acks_answer)
      client.check.skip(rules::EffectMismatch::kInfo, "has the trait acks_answer", 0);
  }

  void note_absent_clients() {
    const auto is_client = [](const Side* side) {
      return side->source->present && side->status().is_client();
    };
    if (std::ranges::none_of(roster_.sides(), is_client)) return;
    std::vector<const RuleInfo*> comparing;
    rules::MatchRules::list(comparing);
    std::erase(comparing, &rules::UnknownClient::kInfo);
    for (const Side* side : roster_.sides()) {
      if (side->source->present) continue;
      for (const Side::Naming& naming : side->named_by) {
        if (naming.server->status().partial) continue;
        for (const RuleInfo* rule : comparing)
          naming.server->check.skip(*rule, "names a client that is no source", 0);
      }
    }
  }

  CheckedMatch* match_;
  CountedVector<CountedPointer<SideChecker>> checkers_;  // By place.
  Roster roster_;
  rules::MatchRules rules_;
  std::uint64_t fed_ = 0;
  bool dropped_records_ = false;
};

template <class Input>
void SideChecker::show(const Input& input) {
  if constexpr (std::is_same_v<Input, fact::AnsweredLate>) side.check.on(input);
  if constexpr (std::is_same_v<Input, fact::TimePassed>) side.check.release_doubted(false);
  rules_.show(input, side.check, side.check);
  if (side.check.can_judge(Needs::both_sides)) owner_->show(*this, input);
}

}  // namespace

std::unique_ptr<Model> make_key_model(CheckedMatch& match) { return std::make_unique<KeyModel>(match); }

void list_key_rules(std::vector<const RuleInfo*>& infos) {
  rules::SourceRules::list(infos);
  rules::MatchRules::list(infos);
}

}  // namespace hindsight::replay
