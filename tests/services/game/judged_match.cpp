#include "tests/services/game/judged_match.hpp"

#include <fmt/format.h>

#include <deque>

#include "replay/verify/match_verifier.hpp"
#include "schemas/events/numbering_sink.hpp"

namespace hindsight::game {
namespace {

// Unlike a source of the test kit, it keeps no events, and lets the game write its own start and stop.
class JudgedSource final : public NumberingSink {
 public:
  JudgedSource(std::string_view name, Names& names, replay::MatchVerifier& verifier, Counts& orders)
      : names_(names), verifier_(verifier), id_(verifier.add_source(names.intern(name))), census_(orders) {}

  Name intern(std::string_view text) override { return names_.intern(text); }

 private:
  void take(const Event& event) override {
    verifier_.feed(id_, event);
    census_.see(event);
  }

  Names& names_;
  replay::MatchVerifier& verifier_;
  replay::MatchVerifier::Place id_;
  OrderCensus census_;
};

}  // namespace

JudgedMatch judge(const Simulation& simulation) {
  JudgedMatch match;
  Names names;
  replay::MatchVerifier verifier(match_name(simulation), {}, [&](const replay::Finding& finding) {
    const bool is_error = finding.severity == replay::Severity::error;
    ++(is_error ? match.errors : match.warnings)[std::string(finding.rule->name)];
    if (is_error && match.first_error.empty()) {
      match.first_error =
          fmt::format("{}, {} #{}: {}", finding.match, finding.source, finding.seq, finding.message);
    }
  });
  std::deque<JudgedSource> sources;
  match.result = simulate(simulation, [&](std::string_view name) {
    return &sources.emplace_back(name, names, verifier, match.orders);
  });
  for (const replay::SourceSummary& source : verifier.finish()) {
    match.events += source.events;
    match.whole = match.whole && source.shortfall.empty();
  }
  return match;
}

}  // namespace hindsight::game
