// What an event costs the game's thread, beside sending it alone through ZeroMQ.

#include <thread>

#include <hindsight/checksum.hpp>
#include <hindsight/publisher.hpp>

#include "schemas/events/event_store.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/benchmarks/comparison/zeromq_link.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

constexpr std::size_t kEventsAFrame = 100;

// Keeps a simulated source's events, with names that a publisher's source can use.
class Rehearsal final : public EventSink {
 public:
  explicit Rehearsal(Source& source) : source_(&source) {}

  Name intern(std::string_view text) override { return source_->intern(text); }
  void set_clock(std::uint64_t /*frame*/, double /*seconds*/) override {}
  void write(const EventBody& body) override {
    if (std::holds_alternative<event::SourceStarted>(body) ||
        std::holds_alternative<event::SourceStopped>(body))
      return;
    events.push_back(store_.keep({.body = body}).body);
  }

  std::vector<EventBody> events;

 private:
  Source* source_;
  EventStore store_;
};

struct Cost {
  double mean = 0;
  double tail = 0;  // The 99.9th percentile, with one reading of the clock.
};

// Frames of 100 events, a busy millisecond apart. A frame is timed either whole or event by event, in turn,
// since the clock costs as much as an event. `prepare` brings an event into the cache, where a game's own
// would be.
template <class Prepare, class Send>
Cost cost_of(std::size_t events, Prepare prepare, Send send) {
  std::vector<double> frames;
  std::vector<double> singles;
  for (std::size_t first = 0; first + kEventsAFrame <= events; first += kEventsAFrame) {
    for (const Clock::time_point began = Clock::now(); seconds_since(began) < 1e-3;) {
    }
    for (std::size_t place = 0; place < kEventsAFrame; ++place) prepare(first + place, place);
    const bool whole = first / kEventsAFrame % 2 == 0;
    const Clock::time_point start = Clock::now();
    for (std::size_t place = 0; whole && place < kEventsAFrame; ++place) send(place);
    if (whole) frames.push_back(seconds_since(start));
    for (std::size_t place = 0; !whole && place < kEventsAFrame; ++place) {
      const Clock::time_point before = Clock::now();
      send(place);
      singles.push_back(seconds_since(before));
    }
  }
  return {median(frames) / kEventsAFrame, percentile(singles, 0.999)};
}

// `measure` gets a source that publishes to a real recorder.
Cost with_source(const std::function<Cost(Source&)>& measure) {
  const TemporaryDirectory scratch;
  const test::RecorderProcess recorder(scratch / "log");
  const auto publisher = Publisher::create({.endpoints = {recorder.endpoint()}});
  const auto source = publisher->open_source({.name = "server", .role = Role::server});
  const Cost cost = measure(*source);
  if (!publisher->flush(std::chrono::minutes(1)) || publisher->stats().dropped_events != 0)
    throw Error("the publisher lost events");
  return cost;
}

// The time includes spelling the three checksums.
Cost cost_of_ticks(Source& source, std::size_t events) {
  const Name timeline = source.intern("hero");
  const auto state_at = [](std::uint64_t tick) { return Checksum(tick * 0x9E3779B97F4A7C15U); };
  std::uint64_t tick = 0;
  return cost_of(
      events, [](std::size_t, std::size_t) {},
      [&](std::size_t place) {
        ++tick;
        source.write(
            event::TickSimulated{timeline, tick, Checksum(place), state_at(tick - 1), state_at(tick)});
      });
}

// A cost and a cooldown are the usual predictions, and among the larger events of keys.
Cost cost_of_effects(Source& source, std::size_t events) {
  const Name name = source.intern("dash");
  const Modifier cost{name, Op::add, -10};
  std::uint64_t handle = 0;
  return cost_of(
      events, [](std::size_t, std::size_t) {},
      [&](std::size_t) {
        source.write(event::EffectApplied{.handle = ++handle,
                                          .actor = name,
                                          .effect = name,
                                          .origin = Origin::authority,
                                          .modifiers = {&cost, 1},
                                          .tags = {&name, 1}});
      });
}

Cost cost_of_keys(Source& source, double play_seconds) {
  Rehearsal rehearsal(source);
  game::simulate({.seconds = play_seconds},
                 [&](std::string_view name) { return name == "server" ? &rehearsal : nullptr; });
  std::vector<EventBody> frame(kEventsAFrame);
  EventStore lists;
  const auto prepare = [&](std::size_t index, std::size_t place) {
    if (place == 0) lists = EventStore();
    frame[place] = lists.keep({.body = rehearsal.events[index]}).body;
  };
  return cost_of(rehearsal.events.size(), prepare, [&](std::size_t place) { source.write(frame[place]); });
}

// Each event is ready as bytes, of the size that it has in a batch.
Cost cost_of_zeromq(const Workload& workload) {
  ZeroMqLink link;
  const std::jthread receiver([&link] {
    for (zmq::message_t frame; link.in.recv(frame) && !frame.empty();) {
    }
  });
  const std::string event(workload.bytes / workload.events, 'x');
  const Cost cost = cost_of(
      workload.events / 3, [](std::size_t, std::size_t) {},
      [&](std::size_t) { link.out.send(zmq::buffer(event)); });
  link.out.send(zmq::const_buffer());
  return cost;
}

}  // namespace

void measure_publishing(const Effort& effort) {
  const double play_seconds = 600 * effort.size;
  const Workload workload({.seconds = play_seconds});
  std::array<std::vector<double>, 6> samples;
  for (int run = 0; run < effort.runs; ++run) {
    const Cost ours = with_source([&](Source& source) { return cost_of_keys(source, play_seconds); });
    const Cost ticks =
        with_source([&](Source& source) { return cost_of_ticks(source, workload.events / 3); });
    const Cost effects =
        with_source([&](Source& source) { return cost_of_effects(source, workload.events / 3); });
    const Cost theirs = cost_of_zeromq(workload);
    const std::array figures{theirs.mean, theirs.tail, ours.mean, ours.tail, ticks.mean, effects.mean};
    for (std::size_t index = 0; index < figures.size(); ++index) samples[index].push_back(figures[index]);
  }
  const auto nanoseconds = [&](std::size_t index) {
    return fmt::format("{:.0f} ns", 1e9 * median(samples[index]));
  };
  print_title("An event's cost to the game's thread, at 100 events a millisecond");
  print_row("Sending it alone through ZeroMQ", nanoseconds(0));
  print_row("Its 99.9th percentile", nanoseconds(1));
  print_row("Publishing it", nanoseconds(2), Target::at_most(median(samples[2]) / median(samples[0]), 0.1));
  print_row("Its 99.9th percentile", nanoseconds(3), median(samples[3]) / median(samples[1]));
  print_row("Publishing only effects, each with a modifier and a tag", nanoseconds(5));
  print_row("Publishing only ticks, each with three 64-bit checksums, against effects", nanoseconds(4),
            Target::at_most(median(samples[4]) / median(samples[5]), 1));
}

}  // namespace hindsight::comparison
