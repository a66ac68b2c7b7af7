// What a studio would see: a thousand sources in batches of ten, for a long time, stored and checked live.

#include <future>

#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/peers.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::comparison {
namespace {

class GameRates {
 public:
  explicit GameRates(const Effort& effort) : effort_(effort), play_(effort.sustained_play()) {}

  // The other measures are held to this one, so it comes first.
  void measure_beside_redis() {
    Recorded recorded;
    const std::vector<double> figures = medians(
        effort_.runs,
        {[&] { return events_ / (recorded = record(log_, workload_)).checked_seconds; },
         [&] { return events_ / recorded.acknowledged_seconds; }, [&] { return recorded.peak_mebibytes; },
         [&] { return events_ / seconds_into_redis(workload_.batches, kRedisConnections); }});
    rate_ = figures[0];
    mebibytes_ = figures[2];
    redis_rate_ = figures[3];
    const double events_a_player_second = events_ / (2 * static_cast<double>(play_.matches) * play_.seconds);
    print_title(fmt::format("A game's rates: {:.1f} M events, {} sources, batches of {}", events_ / 1e6,
                            3 * play_.matches, play_.batch_events));
    print_row("Redis, a batch an entry, unchecked", events_a_second(redis_rate_));
    print_row("Stored and checked live", events_a_second(rate_), Target::at_least(rate_ / redis_rate_, 0.8));
    print_row(fmt::format("That is, at {:.0f} events a second each", events_a_player_second),
              fmt::format("{:.0f} players", rate_ / events_a_player_second));
    print_row("To the last acknowledgement", events_a_second(figures[1]));
    print_row("Sent, an event", fmt::format("{:.1f} bytes", static_cast<double>(workload_.bytes) / events_));
    print_bounded_row("On disk, an event", bytes_on_disk(log_) / events_, "bytes", 10);
  }

  // Of the log that measure_beside_redis() left.
  void measure_verify() const {
    Play large = play_;
    large.batch_events = effort_.large_batches().batch_events;
    const std::string large_log = scratch_ / "large";
    record(large_log, Workload(large));
    const std::vector<double> rates =
        medians(effort_.runs, {[&] { return events_ / run_verify({log_}).seconds; },
                               [&] { return events_ / run_verify({large_log}).seconds; }});
    print_row(fmt::format("`verify`, one thread, against the same in batches of {}", large.batch_events),
              events_a_second(rates[0]), Target::at_least(rates[0] / rates[1], 0.8));
  }

  void measure_findings() const {
    const double paced = rate_ * 4 / 5;
    std::vector<double> waits;
    record(log_, [&](const std::string& endpoint) {
      auto finding = std::async(std::launch::async, seconds_to_finding, endpoint, events_ / paced);
      const double seconds = seconds_to_send(endpoint, workload_, {.events_a_second = paced});
      waits = finding.get();
      return seconds;
    });
    print_bounded_row("At 4/5 of that rate, from a bad event to its finding, 99th percentile",
                      1e3 * percentile(waits, 0.99), "ms", 1000);
  }

  void measure_connections() const {
    const std::size_t connections = 3 * play_.matches;
    const auto print = [this](const std::string& what, const Recorded& recorded) {
      const double rate = events_ / recorded.checked_seconds;
      print_row(what, fmt::format("{} ({:.2f}× Redis)", events_a_second(rate), rate / redis_rate_),
                Target::at_least(rate / rate_, 0.5));
    };
    print(fmt::format("Over {} connections", connections),
          record(log_, workload_, {.connections = connections}));

    const curve::KeyPair recorder = curve::generate_key_pair();
    const curve::KeyPair game = curve::generate_key_pair();
    const std::string allow = fmt::format("game {} publish,subscribe * *\n", game.public_key);
    const Load load{.connections = connections, .keys = {recorder.public_key, game}};
    print(
        "The same with CURVE",
        record(log_, [&](const std::string& endpoint) { return seconds_to_send(endpoint, workload_, load); },
               {"--key", test::write_file(scratch_ / "recorder.key", recorder.secret_key), "--allow",
                test::write_file(scratch_ / "allow", allow)},
               {recorder.public_key, test::write_file(scratch_ / "game.key", game.secret_key)}));
  }

  void measure_ten_times() const {
    const Recorded recorded = record(log_, workload_, {.rounds = 10});
    const double rate = 10 * events_ / recorded.checked_seconds;
    print_row("Ten times the events", events_a_second(rate), Target::at_least(rate / rate_, 0.8));
    print_row("The recorder's memory, then",
              fmt::format("{:.0f} to {:.0f} MiB", mebibytes_, recorded.peak_mebibytes),
              Target::at_most(recorded.peak_mebibytes / mebibytes_, 1.25));
  }

 private:
  Effort effort_;
  Play play_;
  Workload workload_{play_};
  double events_ = static_cast<double>(workload_.events);
  TemporaryDirectory scratch_;
  std::string log_ = scratch_ / "log";
  double rate_ = 0;
  double mebibytes_ = 0;
  double redis_rate_ = 0;
};

}  // namespace

void measure_game_rates(const Effort& effort) {
  GameRates rates(effort);
  rates.measure_beside_redis();
  rates.measure_verify();
  rates.measure_findings();
  rates.measure_connections();
  rates.measure_ten_times();
}

}  // namespace hindsight::comparison
