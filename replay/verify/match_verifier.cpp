#include "replay/verify/match_verifier.hpp"

#include <algorithm>
#include <tuple>
#include <variant>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/keys/rules/all.hpp"
#include "replay/keys/rules/roster.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay {

namespace {

template <class Rules, class Visit>
void for_each_rule(Rules& rules, Visit visit) {
  std::apply([&](auto&... rule) { (visit(rule), ...); }, rules);
}

template <class... Rules>
std::vector<const RuleInfo*> catalogue(std::tuple<Rules...>*) {
  std::vector<const RuleInfo*> all;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    for (const RuleInfo* rule : {&Rules::kInfo...}) {
      if (rule->severity == severity) all.push_back(rule);
    }
  }
  return all;
}

// What the sources of a match have in common.
struct Arena {
  MatchSetting setting;
  Roster roster;
  rules::MatchRules rules;

  template <class Input>
  void show(Party& party, const Input& input) {
    for_each_rule(rules, [&](auto& rule) {
      if constexpr (requires { rule.on(roster, party, input); }) rule.on(roster, party, input);
    });
  }
};

// Passes what one source's model finds to each rule that has an overload for it. The choice is made at
// compile time, so an event costs nothing in the rules that ignore it.
class Judge final : public fact::Observer {
 public:
  Judge(Arena& arena, Name name)
      : party(name, arena.roster.parties().size(), arena.setting, *this), arena_(&arena) {}

  template <class Input>
  void show(const Input& input) {
    for_each_rule(rules_, [&]<class Rule>(Rule& rule) {
      if constexpr (requires { rule.on(party.check, input); }) {
        if (party.check.can_judge(Rule::kInfo.needs)) rule.on(party.check, input);
      }
    });
    if (party.check.can_judge(Needs::both_sides)) arena_->show(party, input);
  }

  void on(const fact::Gap& fact) override { show(fact); }
  void on(const fact::FrameEnded& fact) override { show(fact); }
  void on(const fact::Reissued& fact) override { show(fact); }
  void on(const fact::BeganWaiting& fact) override { show(fact); }
  void on(const fact::Overtaken& fact) override { show(fact); }
  void on(const fact::Resolved& fact) override { show(fact); }
  void on(const fact::Swept& fact) override { show(fact); }
  void on(const fact::Predicted& fact) override { show(fact); }
  void on(const fact::PredictedStale& fact) override { show(fact); }
  void on(const fact::Removed& fact) override { show(fact); }
  void on(const fact::Started& fact) override { show(fact); }
  void on(const fact::Ended& fact) override { show(fact); }
  void on(const fact::SlotUsed& fact) override { show(fact); }
  void on(const fact::Verdict& fact) override {
    show(fact);
    if (!fact.is_first_answer() || party.has_lapped(fact.issue->index)) return;
    party.out_of_step = !party.is_in_step(fact.issue->index);
    party.newest_answered = std::max(party.newest_answered, std::optional(fact.issue->index));
  }

  Party party;
  SourceSummary summary;

 private:
  Arena* arena_;
  rules::SourceRules rules_;
};

std::string shortfall_of(const SourceStatus& status) {
  if (status.whole()) return {};
  if (status.seq == 0) return "has no events";
  if (!status.started) return "has no source_started";
  if (status.last_gap != 0) return "has a gap in seq";
  return status.partial ? "is partial" : "has no source_stopped";
}

}  // namespace

std::span<const RuleInfo* const> all_rules() {
  static const auto all =
      catalogue(static_cast<rules::Joined<rules::SourceRules, rules::MatchRules>*>(nullptr));
  return all;
}

const RuleInfo& rule_named(std::string_view name) {
  for (const RuleInfo* rule : all_rules()) {
    if (rule->name == name) return *rule;
  }
  throw Error("there is no rule named {}; `hindsight rules` lists them", in_quotes(name));
}

class MatchVerifier::Engine {
 public:
  explicit Engine(MatchSetting setting) { arena.setting = std::move(setting); }

  Party& party_named(Name name) {
    if (Party* known = arena.roster.find(name)) return *known;
    if (judges.size() == kMaxParties)
      throw Error("a match names more than {} sources and clients", kMaxParties);
    Party& added = judges.emplace_back(std::make_unique<Judge>(arena, name))->party;
    arena.roster.add(added);
    return added;
  }

  void feed(Judge& judge, const Event& event) {
    Party& party = judge.party;
    const SourceStatus& status = party.model.status();
    if (event.seq <= status.seq) return;
    const auto standing = [&] { return std::tuple(status.role, status.partial, status.stopped); };
    const auto before = standing();
    party.model.apply(event);
    if (standing() != before) arena.roster.note_change();

    ++judge.summary.events;
    std::visit(
        [&](const auto& body) {
          judge.show(body);
          follow(judge, body);
        },
        event.body);
    if (!party.early_acts.empty() && party.model.keys().clock().started()) {
      for (const auto& [act, first] : std::exchange(party.early_acts, {})) deliver(party, act, first);
    }
  }

  Arena arena;
  std::vector<std::unique_ptr<Judge>> judges;

 private:
  static constexpr std::size_t kMaxParties = 4 * limits::kMaxMatchSources;

  template <class Body>
  static void follow(Judge&, const Body&) {}
  static void follow(Judge& judge, const event::ActivationConfirmed&) { ++judge.summary.confirmed; }
  static void follow(Judge& judge, const event::ActivationRejected&) { ++judge.summary.rejected; }
  void follow(Judge& judge, const event::ActivationAccepted& accepted) {
    relay(judge.party, ServerAct::Kind::accepted, accepted.actor, accepted.ability);
  }
  void follow(Judge& judge, const event::ActivationRefused& refused) {
    relay(judge.party, ServerAct::Kind::refused, refused.actor, refused.ability);
  }
  void follow(Judge& judge, const event::EffectApplied& applied) {
    relay(judge.party, ServerAct::Kind::applied, applied.actor, applied.effect);
  }

  // Tells the rules that compare two sides what a server did under a client's key.
  void relay(const Party& server, ServerAct::Kind kind, Name actor, Name what) {
    const SourceStatus& status = server.model.status();
    const KeyId key = server.model.subject();
    if (!status.is_server() || status.partial || !key || key.client == server.name()) return;
    Party& client = party_named(key.client);
    if (!client.first_server) client.first_server = server.name();
    client.has_several_servers |= client.first_server != server.name();

    const ServerAct act{kind, server.name(), status.seq, key.index, actor, what};
    const KeyIndex first = server.model.clock_of(key.client)->first();
    if (client.model.keys().clock().started()) {
      deliver(client, act, first);
    } else if (arena.roster.may_testify(client)) {
      client.early_acts.emplace_back(act, first);
    }
  }

  void deliver(Party& client, ServerAct act, KeyIndex server_first) {
    act.index += lap_offset(client.model.keys().clock().first(), server_first);
    client.newest_served = std::max(client.newest_served, std::optional(act.index));
    arena.show(client, act);
  }
};

MatchVerifier::MatchVerifier(std::string match, VerifyOptions options,
                             std::function<void(Finding)> on_finding)
    : engine_(std::make_unique<Engine>(
          MatchSetting{std::move(match), std::move(options), std::move(on_finding)})) {}
MatchVerifier::MatchVerifier(MatchVerifier&&) noexcept = default;
MatchVerifier& MatchVerifier::operator=(MatchVerifier&&) noexcept = default;
MatchVerifier::~MatchVerifier() = default;

MatchVerifier::SourceId MatchVerifier::add_source(Name name) {
  Party& party = engine_->party_named(name);
  if (!std::exchange(party.present, true)) engine_->arena.roster.note_change();
  return party.place;
}

void MatchVerifier::feed(SourceId source, const Event& event) {
  engine_->feed(*engine_->judges[source], event);
}

bool MatchVerifier::all_stopped() const {
  const auto& parties = engine_->arena.roster.parties();
  return !parties.empty() && std::all_of(parties.begin(), parties.end(), [](const Party* party) {
    return !party->present || party->model.status().stopped;
  });
}

void MatchVerifier::seal() { engine_->arena.roster.seal(); }

void MatchVerifier::close(SourceId source) {
  engine_->arena.roster.at(source).closed = true;
  engine_->arena.roster.note_change();
}

bool MatchVerifier::is_client(SourceId source) const {
  return engine_->arena.roster.at(source).model.status().is_client();
}

bool MatchVerifier::is_ahead(SourceId source) const {
  constexpr KeyIndex kSlack = 64;
  const Party& client = engine_->arena.roster.at(source);
  const KeyClock& clock = client.model.keys().clock();
  if (!client.model.status().is_client() || client.model.status().partial) return false;
  // Once the counter has gone back, key numbers no longer tell how far the client has got.
  if (client.model.keys().restarted()) return client.unpaired_verdicts > kSlack;
  const KeyIndex lead = clock.newest() - client.newest_served.value_or(clock.first());
  if (lead < 0 || !client.early_acts.empty()) return false;
  return lead > kSlack || std::get<rules::Divergence>(engine_->arena.rules).is_ahead(client);
}

std::vector<SourceSummary> MatchVerifier::finish() {
  Arena& arena = engine_->arena;
  arena.roster.seal();
  for_each_rule(arena.rules, [&](auto& rule) {
    if constexpr (requires { rule.finish(arena.roster); }) rule.finish(arena.roster);
  });

  std::vector<SourceSummary> summaries;
  summaries.reserve(engine_->judges.size());
  for (const auto& judge : engine_->judges) {
    const Party& party = judge->party;
    if (!party.present) continue;
    SourceSummary& summary = summaries.emplace_back(std::move(judge->summary));
    summary.name = party.name().text();
    summary.role = party.model.status().role;
    summary.shortfall = shortfall_of(party.model.status());
    for (const RuleInfo* rule : all_rules()) {
      if (!party.check.can_judge(rule->needs)) summary.unchecked.push_back(rule);
    }
  }
  std::sort(summaries.begin(), summaries.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return summaries;
}

}  // namespace hindsight::replay
