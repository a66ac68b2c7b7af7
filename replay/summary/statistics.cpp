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
      if (ability || given.empty()) given.try_emplace(ability, counts);
    }
    for (const auto& [ability, counts] : given) {
      AbilityCounts& total = statistics.abilities[std::string(ability.text())];
      total.confirmed += counts.confirmed;
      total.rejected += counts.rejected;
      for (const auto& [reason, count] : counts.reasons) total.reasons[reason] += count;
    }
  }
};

class SourceCounter final : public fact::Observer {
 public:
  SourceCounter(Name name, Statistics& statistics, SideCounts& sides)
      : statistics_(&statistics), sides_(&sides), model_(name, std::nullopt, *this) {}

  SourceCounts count(EventCursor& cursor) {
    std::array<std::uint64_t, kEventTypes> types{};
    double first_time = 0;
    while (const Event* event = cursor.next()) {
      if (counts_.events++ == 0) first_time = event->time;
      if (!std::holds_alternative<event::Unknown>(event->body)) ++types[event->body.index()];
      model_.apply(*event);
      std::visit([this](const auto& body) { note(body); }, event->body);
    }
    for (std::size_t type = 0; type < types.size(); ++type) {
      if (types[type] != 0) statistics_->types[std::string(type_name(blank_event(type)))] += types[type];
    }
    statistics_->events += counts_.events;
    counts_.name = model_.name().text();
    counts_.status = model_.status();
    counts_.seconds = model_.status().time - first_time;
    return std::move(counts_);
  }

  using Observer::on;
  void on(const fact::Verdict& verdict) override {
    AbilityCounts& counts = sides_->received[verdict.ability];
    ++(verdict.accepted ? counts.confirmed : counts.rejected);
    if (verdict.is_first_answer())
      statistics_->to_verdict.add(model_.status().time - requested_at_[verdict.key]);
  }

 private:
  template <class Body>
  void note(const Body&) {}

  void note(const event::Unknown& unknown) { ++statistics_->types[std::string(unknown.type.text())]; }
  void note(const event::ActivationRequested& requested) {
    requested_at_[requested.key] = model_.status().time;
  }
  void note(const event::ActivationAccepted& accepted) { ++sides_->given[accepted.ability].confirmed; }

  void note(const event::SourceStarted& started) {
    counts_.wall_time = started.wall_time;
    for (const Label& label : started.labels)
      counts_.labels[std::string(label.name.text())] = label.value.text();
  }

  void note(const event::ActivationRefused& refused) {
    AbilityCounts& counts = sides_->given[refused.ability];
    ++counts.rejected;
    if (refused.reason || refused.blocked_by)
      ++counts.reasons[refusal_text(refused.reason, refused.blocked_by)];
  }

  // The model passes over verdicts that have no client key.
  void note(const event::ActivationConfirmed& confirmed) {
    if (confirmed.server_key || confirmed.key == 0) ++sides_->received[confirmed.ability].confirmed;
  }
  void note(const event::ActivationRejected& rejected) {
    if (rejected.key == 0) ++sides_->received[rejected.ability].rejected;
  }

  void note(const event::KeyCaughtUp& caught_up) {
    const Issue* issue = model_.keys().find(caught_up.key);
    const SourceStatus& now = model_.status();
    if (issue == nullptr || issue->caught_up != now.seq) return;
    // In a partial source, the first that is seen of a key may be its answer.
    const bool saw_issue =
        issue->issued != now.seq && (issue->requests.empty() || issue->requests[0].sent != 0);
    if (saw_issue) statistics_->to_catch_up.add(now.time - issue->issued_at);
  }

  Statistics* statistics_;
  SideCounts* sides_;
  SourceModel model_;
  SourceCounts counts_;
  boost::unordered_flat_map<Key, double> requested_at_;
};

}  // namespace

void Latencies::add(double seconds) {
  ++by_tenths_[std::round(seconds * 1e4)];
  ++count_;
}

double Latencies::percentile_ms(unsigned percent) const {
  std::uint64_t within = 0;
  for (const auto& [tenths, count] : by_tenths_) {
    within += count;
    if (within * 100 >= count_ * percent) return tenths / 10;
  }
  return 0;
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
