#include "tests/benchmarks/comparison/product.hpp"

#include <csignal>
#include <filesystem>

#include <hindsight/publisher.hpp>
#include <hindsight/subscriber.hpp>

#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {

Recorded record(const std::string& log, const Send& send, const std::vector<std::string>& flags,
                const Credentials& credentials) {
  std::filesystem::remove_all(log);
  test::RecorderProcess recorder(log, flags);
  Recorded recorded{send(recorder.endpoint())};
  recorded.checked_seconds = recorded.acknowledged_seconds + seconds_of([&] {
                               Subscriber findings({.endpoint = recorder.endpoint(),
                                                    .credentials = credentials,
                                                    .follow = false,
                                                    .events = false,
                                                    .findings = true});
                               while (!findings.finished()) findings.next(std::chrono::seconds(1));
                             });
  recorded.peak_mebibytes = test::peak_mebibytes(recorder.process()->id());
  if (recorder.stop(SIGTERM) != 0) throw Error("the recorder failed: {}", recorder.process().err());
  return recorded;
}

Recorded record(const std::string& log, const Workload& workload, const Load& load) {
  return record(log, [&](const std::string& endpoint) { return seconds_to_send(endpoint, workload, load); });
}

std::vector<double> seconds_to_finding(const std::string& endpoint, double duration) {
  Subscriber subscriber({.endpoint = endpoint, .events = false, .findings = true, .matches = {"planted"}});
  const auto publisher = Publisher::create({.endpoints = {endpoint}});
  const auto source = publisher->open_source({.match = "planted"});
  const Name name = source->intern("shield");
  std::vector<double> waits;
  for (const Clock::time_point start = Clock::now(); waits.empty() || seconds_since(start) < duration;) {
    const auto unknown_key = static_cast<std::uint16_t>(waits.size() + 1);
    waits.push_back(seconds_of([&] {
      source->write(event::EffectApplied{unknown_key, name, name, Origin::replicated, unknown_key});
      if (subscriber.next(std::chrono::minutes(1)) == nullptr) throw Error("a finding never came");
    }));
  }
  return waits;
}

double bytes_on_disk(const std::string& log) { return static_cast<double>(test::bytes_under(log)); }

// GNU time stands between, since a child that we started ourselves would count our memory as its own.
Verified run_verify(const std::vector<std::string>& arguments, int threads) {
  std::vector<std::string> words{"time",      "--format",   "%M",        HINDSIGHT_PROGRAM,      "verify",
                                 "--fail-on", "incomplete", "--threads", std::to_string(threads)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  test::Ran ran;
  const double seconds = seconds_of([&] { ran = test::run_program(words); });
  if (ran.status != 0) throw Error("verify failed: {}{}", ran.out.substr(0, 2000), ran.err);
  return {seconds, std::stod(ran.err) / 1024};
}

std::vector<std::string> trace_lines(const Workload& workload, std::size_t most) {
  std::vector<std::string> lines;
  Names names;
  BatchReader reader(names);
  for (auto batch = workload.batches.begin(); batch != workload.batches.end() && lines.size() < most;
       ++batch) {
    const BatchHeader& header = reader.open(*batch);
    while (const Event* event = reader.next())
      append_trace_line(lines.emplace_back(), header.match, header.source, *event);
  }
  return lines;
}

}  // namespace hindsight::comparison
