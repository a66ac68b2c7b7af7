// Batches of ten again: with many subscribers, with very many matches, and from the Python publisher.

#include <future>

#include <hindsight/subscriber.hpp>

#include "base/os/priority.hpp"
#include "schemas/batch/batch_file.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

// It stands for a program on another machine, so it takes only what the recorder leaves of the processors.
void read_everything(const std::string& endpoint, std::uint64_t events) {
  give_way();
  Subscriber subscriber({.endpoint = endpoint, .from = 0});
  for (std::uint64_t position = 0; events != 0; ++position) {
    const Message* message = subscriber.next(std::chrono::minutes(1));
    if (message == nullptr || message->position != position)
      throw Error("a subscriber missed position {}", position);
    events -= message->events.size();
  }
}

void measure_subscribers(const Effort& effort, const std::string& log) {
  constexpr int kSubscribers = 50;
  Play play = effort.sustained_play();
  play.seconds /= 6;
  const Workload workload(play);
  const auto events = static_cast<double>(workload.events);
  double reading = 0;
  const auto send_beside_readers = [&](const std::string& endpoint) {
    std::vector<std::future<void>> readers(kSubscribers);
    for (auto& reader : readers)
      reader = std::async(std::launch::async, read_everything, endpoint, workload.events);
    const double seconds = seconds_to_send(endpoint, workload, {});
    reading = seconds + seconds_of([&] { std::ranges::for_each(readers, &std::future<void>::get); });
    return seconds;
  };
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return events / record(log, workload).acknowledged_seconds; },
                            [&] { return events / record(log, send_beside_readers).acknowledged_seconds; },
                            [&] { return kSubscribers * events / reading; }});
  print_row(fmt::format("Acknowledging {:.1f} M events while {} subscribers read everything, against none",
                        events / 1e6, kSubscribers),
            events_a_second(rates[1]), Target::at_least(rates[1] / rates[0], 0.8));
  print_row("What those subscribers get, all together", events_a_second(rates[2]));
}

void measure_many_matches(const Effort& effort, const std::string& log) {
  const Play play{effort.scaled(10'000), 12, effort.small_batches().batch_events};
  const Workload workload(play);
  const auto events = static_cast<double>(workload.events);
  const Recorded recorded = record(log, workload);
  print_row(
      fmt::format("{} matches at once, {:.1f} M events, stored and checked live", play.matches, events / 1e6),
      events_a_second(events / recorded.checked_seconds));
  print_row("The recorder's memory, and an event on disk",
            fmt::format("{:.0f} MiB, {:.1f} bytes", recorded.peak_mebibytes, bytes_on_disk(log) / events));
}

std::vector<std::string> encoded_in_python(const std::vector<std::string>& batches) {
  std::string file;
  for (const std::string& batch : batches) batch_file::append_record(file, batch);
  const test::Ran ran = test::run_program({"env", fmt::format("PYTHONPATH={}", HINDSIGHT_PYTHON_PACKAGE),
                                           HINDSIGHT_PYTHON, "-B", HINDSIGHT_PYTHON_ENCODER},
                                          file);
  if (ran.status != 0) throw Error("Python could not encode the batches: {}", ran.err);
  std::vector<std::string> encoded;
  for (std::string_view rest = ran.out; !rest.empty();) {
    const batch_file::Piece piece = batch_file::first_piece(rest);
    encoded.emplace_back(piece.batch.value());
    rest.remove_prefix(piece.bytes);
  }
  return encoded;
}

// Python is too slow to make many, so each of its batches is sent for 26 matches.
void measure_python(const Effort& effort, const std::string& log) {
  constexpr int kCopies = 26;
  const Workload own({13, 60 * effort.size, effort.small_batches().batch_events});
  const auto multiplied = [&](const std::vector<std::string>& batches) {
    Workload all = own;
    all.events *= kCopies;
    all.batches.clear();
    for (const std::string& batch : batches) {
      for (int copy = 0; copy < kCopies; ++copy) move_to_round(all.batches.emplace_back(batch), copy);
    }
    return all;
  };
  const Workload from_cpp = multiplied(own.batches);
  const Workload from_python = multiplied(encoded_in_python(own.batches));
  const auto events = static_cast<double>(from_cpp.events);
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return events / record(log, from_cpp).checked_seconds; },
                            [&] { return events / record(log, from_python).checked_seconds; }});
  print_row(fmt::format("{:.1f} M events as Python encodes them, against C++, stored and checked live",
                        events / 1e6),
            events_a_second(rates[1]), rates[1] / rates[0]);
}

}  // namespace

void measure_crowds(const Effort& effort) {
  const TemporaryDirectory scratch;
  print_title("Other loads, in batches of 10");
  measure_subscribers(effort, scratch / "log");
  measure_many_matches(effort, scratch / "log");
  measure_python(effort, scratch / "log");
}

}  // namespace hindsight::comparison
