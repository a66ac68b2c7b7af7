// The cost of the rules alone: events come from memory, not from a log.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "replay/keys/model/key_clock.hpp"
#include "replay/verify/match_verifier.hpp"
#include "replay/verify/verify_report.hpp"
#include "schemas/events/memory_source.hpp"
#include "services/game/play/simulation.hpp"

namespace hindsight::replay {
namespace {

constexpr std::size_t kReportedFindings = 1000;

// Of the whole process, so run one benchmark at a time to read it.
double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// A correct match of the example game, of so many seconds, fed ten seconds of each source at a time.
void correct_match(benchmark::State& state) {
  Names names;
  std::map<std::string, MemorySource> sinks;
  game::simulate({.seconds = static_cast<double>(state.range(0))}, [&](std::string_view source) {
    return &sinks.try_emplace(std::string(source), names).first->second;
  });
  std::vector<std::pair<std::size_t, Event>> events;
  std::vector<Name> sources;
  for (const auto& [name, sink] : sinks) {
    for (const Event& event : sink.events()) events.emplace_back(sources.size(), event);
    sources.push_back(names.intern(name));
  }
  const auto turn = [](const auto& each) {
    return std::tuple(each.second.frame / 600, each.first, each.second.seq);
  };
  std::sort(events.begin(), events.end(), [&](auto& a, auto& b) { return turn(a) < turn(b); });

  for ([[maybe_unused]] auto pass : state) {
    FindingTally tally(kReportedFindings);
    MatchVerifier verifier("match", {}, [&](Finding finding) { tally.add(std::move(finding)); });
    for (const Name source : sources) verifier.add_source(source);
    verifier.seal();
    for (const auto& [source, event] : events) verifier.feed(source, event);
    verifier.finish();
    if (tally.errors() != 0) state.SkipWithError("a correct match gave errors");
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(events.size()));
}
BENCHMARK(correct_match)->Arg(60)->Arg(3600)->Unit(benchmark::kMillisecond);

// A million activations, each with a predicted effect, and never a word from the server.
void million_unresolved(benchmark::State& state) {
  Names names;
  const Name hero = names.intern("hero");
  const Name dash = names.intern("dash");
  const Modifier cost{names.intern("mana"), Op::add, -1};
  for ([[maybe_unused]] auto pass : state) {
    FindingTally tally(kReportedFindings);
    MatchVerifier verifier("match", {}, [&](Finding finding) { tally.add(std::move(finding)); });
    const MatchVerifier::Place alice = verifier.add_source(names.intern("alice"));
    Event now;
    const auto write = [&](const EventBody& body) {
      now = {now.seq + 1, now.frame, static_cast<double>(now.frame) / 60, body};
      verifier.feed(alice, now);
    };
    write(event::SourceStarted{.role = Role::client});
    for (now.frame = 0; now.frame < 1'000'000; ++now.frame) {
      const auto key = static_cast<Key>(now.frame % kLap + 1);
      write(event::WindowOpened{.key = key});
      write(event::ActivationRequested{.actor = hero, .ability = dash, .key = key});
      write(event::AbilityStarted{.actor = hero, .ability = dash, .key = key});
      write(event::EffectApplied{.handle = now.frame,
                                 .actor = hero,
                                 .effect = dash,
                                 .origin = Origin::predicted,
                                 .key = key,
                                 .modifiers = {&cost, 1}});
      write(event::WindowClosed{.key = key});
    }
    write(event::SourceStopped{});
    verifier.finish();
    state.counters["found"] = static_cast<double>(tally.errors() + tally.warnings());
    state.counters["reported"] = static_cast<double>(tally.take().size());
  }
  state.counters["peak_MiB"] = peak_mebibytes();
}
BENCHMARK(million_unresolved)->Iterations(1)->Unit(benchmark::kSecond);

// Chains of so many keys, each rejected at its root and undone newest first. The rate must not fall with
// depth.
void deep_chains(benchmark::State& state) {
  Names names;
  const Name wave = names.intern("wave");
  const auto depth = static_cast<Key>(state.range(0));
  MatchVerifier verifier("match", {.profile = Profile::strict},
                         [&](const Finding&) { state.SkipWithError("a correct chain gave a finding"); });
  const MatchVerifier::Place alice = verifier.add_source(names.intern("alice"));
  Seq seq = 0;
  std::uint64_t frame = 0;
  const auto write = [&](const EventBody& body) {
    verifier.feed(alice, {.seq = ++seq, .frame = frame, .body = body});
  };
  write(event::SourceStarted{.role = Role::client});
  for ([[maybe_unused]] auto pass : state) {
    ++frame;
    for (Key key = 1; key <= depth; ++key) {
      write(event::WindowOpened{.key = key, .parent = static_cast<Key>(key - 1)});
      write(event::ActionPredicted{.handle = key, .action = wave, .key = key, .undo_on = UndoOn::reject});
    }
    write(event::KeySwept{.key = 1, .outcome = SweepOutcome::rejected});
    for (Key key = depth; key != 0; --key)
      write(event::ActionEnded{.handle = key, .cause = ActionEnd::rollback});
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(seq));
}
BENCHMARK(deep_chains)->Arg(4)->Arg(4096);

}  // namespace
}  // namespace hindsight::replay
