#include "replay/summary/statistics.hpp"

#include <array>
#include <cmath>
#include <variant>

#include "replay/keys/model/wording.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

// One match's verdicts, as each side recorded them.
struct SideCounts {
  NameMap<AbilityCounts> given;
  NameMap<AbilityCounts> received;

  void add_to(Statistics& statistics) {
    for (auto& [ability, counts] : received) {
      if (!ability && !given.empty()) continue;
      AbilityCounts& chosen = given.try_emplace(ability, counts).first->second;
      if (chosen.is_one_sided && !counts.is_one_sided)
        chosen = {counts.confirmed, counts.rejected, chosen.reasons};
    }
    for (const auto& [ability, counts] : given) statistics.abilities[std::string(ability.text())].add(counts);
  }
};

// A source that may lack events shows both kinds of verdict only if it has some of each.
void add_verdicts(NameMap<AbilityCounts>& own, const SourceStatus& status, NameMap<AbilityCounts>& total) {
  const auto has = [&](std::uint64_t AbilityCounts::* count) {
    return std::any_of(own.begin(), own.end(), [&](const auto& entry) { return entry.second.*count != 0; });
  };
  const bool sees_both = (status.has_every_verdict() && !status.traits.acks_answer) ||
                         (has(&AbilityCounts::confirmed) && has(&AbilityCounts::rejected));
  for (auto& [ability, counts] : own) {
    counts.is_one_sided = !sees_both;
    total[ability].add(counts);
  }
}

class SourceCounter final : public fact::Observer {
 public:
  SourceCounter(Name name, Statistics& statistics, SideCounts& sides)
      : statistics_(&statistics), sides_(&sides), replayed_(name, *this), ticks_(statistics.ticks) {
    replayed_.forget_idle_actors();
  }

  SourceCounts count(EventCursor& cursor) {
    std::array<std::uint64_t, kEventTypes> types{};
    double first_time = 0;
    while (const Event* event = cursor.next()) {
      if (counts_.events++ == 0) first_time = event->time;
      if (!std::holds_alternative<event::Unknown>(event->body)) ++types[event->body.index()];
      replayed_.apply(*event);
      if (!replayed_.model().status().is_server()) ticks_.read(event->body);
      std::visit([this](const auto& body) { note(body); }, event->body);
    }
    for (std::size_t type = 0; type < types.size(); ++type) {
      if (types[type] != 0) statistics_->types[std::string(type_name(blank_event(type)))] += types[type];
    }
    statistics_->events += counts_.events;
    counts_.name = replayed_.model().name().text();
    counts_.status = replayed_.model().status();
    counts_.seconds = replayed_.model().status().time - first_time;
    add_verdicts(own_.given, counts_.status, sides_->given);
    add_verdicts(own_.received, counts_.status, sides_->received);
    if (counts_.status.has_clock) {
      statistics_->to_verdict.add(to_verdict_);
      statistics_->to_catch_up.add(to_catch_up_);
    }
    return std::move(counts_);
  }

  using fact::Observer::on;
  void on(const fact::Verdict& verdict) override {
    AbilityCounts& counts = own_.received[verdict.ability];
    ++(verdict.accepted ? counts.confirmed : counts.rejected);
    if (verdict.is_first_answer())
      to_verdict_.add(replayed_.model().status().time - requested_at_[verdict.key]);
  }

  void on(const fact::Resolved& resolved) override {
    const Issue& issue = resolved.issue;
    const SourceStatus& now = replayed_.model().status();
    if (issue.caught_up != now.seq || issue.swept) return;
    // In a partial source, the first that is seen of a key may be its answer.
    const bool saw_issue = issue.issued != now.seq && (issue.requests.empty() || issue.requests[0].sent != 0);
    if (saw_issue) to_catch_up_.add(now.time - issue.issued_at);
  }

 private:
  template <class Body>
  void note(const Body&) {}

  void note(const event::Unknown& unknown) { ++statistics_->types[std::string(unknown.type.text())]; }
  void note(const event::ActivationRequested& requested) {
    requested_at_[requested.key] = replayed_.model().status().time;
  }
  void note(const event::ActivationAccepted& accepted) { ++own_.given[accepted.ability].confirmed; }

  void note(const event::SourceStarted& started) {
    counts_.wall_time = started.wall_time;
    for (const Label& label : started.labels)
      counts_.labels[std::string(label.name.text())] = label.value.text();
  }

  void note(const event::ActivationRefused& refused) {
    AbilityCounts& counts = own_.given[refused.ability];
    ++counts.rejected;
    if (refused.reason || refused.blocked_by)
      ++counts.reasons[refusal_text(refused.reason, refused.blocked_by)];
  }

  // The model passes over verdicts that have no client key.
  void note(const event::ActivationConfirmed& confirmed) {
    if (confirmed.server_key || confirmed.key == 0) ++own_.received[confirmed.ability].confirmed;
  }
  void note(const event::ActivationRejected& rejected) {
    if (rejected.key == 0) ++own_.received[rejected.ability].rejected;
  }

  Statistics* statistics_;
  SideCounts* sides_;
  ReplayedSource replayed_;
  TickCounter ticks_;
  SideCounts own_;
  Latencies to_verdict_;
  Latencies to_catch_up_;
  SourceCounts counts_;
  boost::unordered_flat_map<Key, double> requested_at_;
};

}  // namespace

void Latencies::add(double seconds) { tenths_.add(std::round(seconds * 1e4)); }

Latencies Latencies::without(const Latencies& part) const {
  Latencies rest = *this;
  rest.tenths_.remove(part.tenths_);
  return rest;
}

void AbilityCounts::add(const AbilityCounts& other) {
  confirmed += other.confirmed;
  rejected += other.rejected;
  for (const auto& [reason, count] : other.reasons) reasons[reason] += count;
  is_one_sided |= other.is_one_sided;
}

Statistics gather_statistics(const MatchSet& matches) {
  Statistics statistics;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto match = matches.open(place);
    MatchCounts counts{std::string(match->name()), {}};
    SideCounts sides;
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      counts.sources.push_back(
          SourceCounter(match->sources()[source], statistics, sides).count(*match->read(source)));
    }
    sides.add_to(statistics);
    statistics.matches.push_back(std::move(counts));
  }
  return statistics;
}

}  // namespace hindsight::replay
