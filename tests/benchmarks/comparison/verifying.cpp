// `verify` of a log, of a trace beside the bare parsing of it, and `triage` beside `verify`.

#include <fcntl.h>
#include <simdjson.h>

#include "base/os/file.hpp"
#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

// On one thread, as `verify` is.
std::uint64_t parse_with_simdjson(const std::string& trace) {
  simdjson::dom::parser parser;
  parser.threaded = false;
  std::uint64_t lines = 0;
  for (auto line : parser.load_many(trace)) lines += line.is_object() ? 1 : 0;
  return lines;
}

void compare_on_log(const Effort& effort) {
  Play play = effort.large_batches();
  play.matches *= 3;
  const Workload workload(play);
  const auto events = static_cast<double>(workload.events);
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  record(log, workload);
  const std::vector<double> rates =
      medians(effort.runs, {[&] { return events / run_verify({log}).seconds; },
                            [&] { return events / run_verify({log}, 2).seconds; }});
  print_title(fmt::format("Verifying a log: {:.1f} M events, {} matches, batches of {}", events / 1e6,
                          play.matches, play.batch_events));
  print_row("`verify`, one thread", events_a_second(rates[0]));
  print_row("`verify`, two threads, against one", events_a_second(rates[1]),
            Target::at_least(rates[1] / rates[0], 1.7));
}

void compare_on_trace(const Effort& effort) {
  const Workload workload(effort.large_batches());
  const auto events = static_cast<double>(workload.events);
  const TemporaryDirectory scratch;
  const std::string trace = scratch / "trace.jsonl";
  {
    std::string text;
    for (const std::string& line : trace_lines(workload, workload.events)) text += line;
    File file(trace, O_WRONLY | O_CREAT);
    file.write(text);
    file.sync();
  }
  const auto parse = [&] {
    if (parse_with_simdjson(trace) != workload.events) throw Error("the trace has lost events");
  };
  const std::vector<double> rates = medians(
      effort.runs,
      {[&] { return events / seconds_of(parse); }, [&] { return events / run_verify({trace}).seconds; }});
  print_title(fmt::format("Verifying a trace: {:.1f} M events", events / 1e6));
  print_row("Parsing it with simdjson, one thread", events_a_second(rates[0]));
  print_row("`verify`, one thread", events_a_second(rates[1]),
            Target::at_least(rates[1] / rates[0], 1.0 / 3));
}

double seconds_to_run(const std::vector<std::string>& arguments, int expected_status) {
  test::Ran ran;
  const double seconds = seconds_of([&] { ran = test::run_hindsight(arguments); });
  if (ran.status != expected_status) throw Error("{} failed: {}", arguments.front(), ran.err);
  return seconds;
}

// The text of `verify` is its quickest form, since it tells the fewest stories.
void compare_triage(const Effort& effort) {
  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  const int each = static_cast<int>(effort.scaled(25));
  int matches = 0;
  for (const char* build : {"build=1", "build=2", "build=3"}) {
    for (const char* bug : {"forgotten-undo", "resent-verdicts", "server-side-bonus", "whole-numbers"}) {
      seconds_to_run({"simulate", "--log", log, "--clients", "4", "--bug", bug, "--add-label", build,
                      "--seed", std::to_string(matches + 1), "--matches", std::to_string(each)},
                     0);
      matches += each;
    }
  }
  const std::vector<double> seconds = medians(
      effort.runs, {[&] { return seconds_to_run({"verify", log, "--threads", "1"}, 1); },
                    [&] { return seconds_to_run({"triage", log, "--threads", "1"}, 1); },
                    [&] { return seconds_to_run({"triage", log, "--threads", "1", "--by", "build"}, 1); }});
  print_title(fmt::format("Triage of a log: {} matches of three builds, with four bugs", matches));
  print_row("`verify`, one thread", fmt::format("{:.2f} s", seconds[0]));
  print_row("`triage`", fmt::format("{:.2f} s", seconds[1]), Target::at_most(seconds[1] / seconds[0], 1.2));
  print_row("`triage --by build`", fmt::format("{:.2f} s", seconds[2]),
            Target::at_most(seconds[2] / seconds[0], 1.2));
}

}  // namespace

void measure_verifying(const Effort& effort) {
  compare_on_log(effort);
  compare_on_trace(effort);
  compare_triage(effort);
}

}  // namespace hindsight::comparison
