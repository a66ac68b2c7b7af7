#include "tests/benchmarks/comparison/product.hpp"

#include <csignal>
#include <filesystem>

#include <hindsight/subscriber.hpp>

#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {

double seconds_to_record(const std::string& log, const std::function<void(BlockingSender&)>& send,
                         Until until) {
  std::filesystem::remove_all(log);
  test::RecorderProcess recorder(log);
  BlockingSender sender({.endpoints = {recorder.endpoint()}}, std::chrono::minutes(1));
  const double seconds = seconds_of([&] {
    send(sender);
    sender.finish();
    if (until == Until::acknowledged) return;
    Subscriber findings(
        {.endpoint = recorder.endpoint(), .follow = false, .events = false, .findings = true});
    while (!findings.finished()) findings.next(std::chrono::seconds(1));
  });
  if (recorder.stop(SIGTERM) != 0) throw Error("the recorder failed: {}", recorder.process().err());
  return seconds;
}

double seconds_to_record(const std::string& log, const Workload& workload, Until until) {
  return seconds_to_record(
      log,
      [&workload](BlockingSender& sender) {
        for (const std::string& batch : workload.batches) sender.send(batch);
      },
      until);
}

double bytes_on_disk(const std::string& log) {
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(log))
    bytes += file.is_regular_file() ? file.file_size() : 0;
  return static_cast<double>(bytes);
}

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
