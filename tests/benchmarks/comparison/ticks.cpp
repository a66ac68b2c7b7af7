// `verify` of one long match of ticks, beside one of keys.

#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/replay/ticks/model_game.hpp"

namespace hindsight::comparison {
namespace {

constexpr std::size_t kBatchEvents = 1500;

struct TickPlay {
  test::TickGame game;

  void run(const BatchEncoder::Output& output) const {
    std::map<std::string, JitteredSink, std::less<>> sinks;
    test::play(game, [&](std::string_view source) -> EventSink& {
      return sinks.try_emplace(std::string(source), "a1", source, output, kBatchEvents, sinks.size())
          .first->second;
    });
    for (auto& [name, sink] : sinks) sink.seal();
  }
};

// One match in a log of its own.
class RecordedMatch {
 public:
  explicit RecordedMatch(const Workload& workload) : events_(static_cast<double>(workload.events)) {
    record(log_, workload);
  }
  static RecordedMatch of(const test::TickGame& game) { return RecordedMatch(Workload({}, TickPlay{game})); }

  double events() const { return events_; }
  double rate() const { return events_ / run_verify({log_}).seconds; }
  double mebibytes() const { return run_verify({log_}).peak_mebibytes; }

 private:
  TemporaryDirectory scratch_;
  std::string log_ = scratch_ / "log";
  double events_;
};

}  // namespace

void measure_ticks(const Effort& effort) {
  const std::uint64_t ticks = effort.scaled(1'000'000);
  const RecordedMatch keys(Workload({.seconds = 20'000 * effort.size, .batch_events = kBatchEvents}));
  const auto checksums = RecordedMatch::of({.players = 1, .frames = ticks, .checksums = true});
  const auto states = RecordedMatch::of({.players = 1, .frames = ticks});
  const auto peers = RecordedMatch::of({.peers = true, .frames = ticks, .checksums = true});
  const auto longer = RecordedMatch::of({.players = 1, .frames = 4 * ticks, .checksums = true});
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return keys.rate(); }, [&] { return checksums.rate(); },
                            [&] { return states.rate(); }, [&] { return peers.rate(); }});
  print_title(fmt::format("Verifying one match of {} ticks from a log, on one thread", ticks));
  print_row(fmt::format("A match of keys, {:.1f} M events", keys.events() / 1e6), events_a_second(rates[0]));
  const auto print_rate = [&](std::string_view what, const RecordedMatch& match, double rate) {
    print_row(fmt::format("{}, {:.1f} M events", what, match.events() / 1e6), events_a_second(rate),
              Target::at_least(rate / rates[0], 0.5));
  };
  print_rate("A client and a server with checksums", checksums, rates[1]);
  print_rate("The same with states of three numbers, which each side spells differently", states, rates[2]);
  print_rate("Two peers with checksums", peers, rates[3]);
  const double memory = checksums.mebibytes();
  const double longer_memory = longer.mebibytes();
  print_row("Memory for the first of those, and for four times the ticks",
            fmt::format("{:.0f} to {:.0f} MiB", memory, longer_memory),
            Target::at_most(longer_memory / memory, 1.25));
}

}  // namespace hindsight::comparison
