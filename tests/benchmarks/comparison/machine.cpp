// What the disk and ZeroMQ can do with nothing of ours in the way.

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/os/file.hpp"
#include "base/os/temporary_directory.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/benchmarks/comparison/zeromq_link.hpp"

namespace hindsight::comparison {
namespace {

std::vector<double> seconds_to_append(std::size_t bytes, std::uint64_t times) {
  const TemporaryDirectory scratch;
  File file(scratch / "file", O_WRONLY | O_CREAT);
  const std::string block(bytes, 'x');
  std::vector<double> taken(times);
  for (double& seconds : taken) {
    seconds = seconds_of([&] {
      file.write(block);
      if (::fdatasync(file.descriptor()) != 0) throw Error("cannot sync {}", file.name());
    });
  }
  return taken;
}

double seconds_through_zeromq(const std::vector<std::string>& messages) {
  ZeroMqLink link;
  return seconds_of([&] {
    const std::jthread sender([&] {
      for (const std::string& message : messages) link.out.send(zmq::buffer(message));
    });
    zmq::message_t frame;
    for (std::size_t left = messages.size(); left != 0;) left -= link.in.recv(frame) ? 1 : 0;
  });
}

}  // namespace

double disk_sync_seconds(const Effort& effort) {
  return median(seconds_to_append(4096, effort.scaled(2000)));
}

void measure_machine(const Effort& effort) {
  constexpr std::size_t kBlockBytes = std::size_t{4} << 20U;
  print_title("The machine");
  print_row("Appending 4 KiB and syncing", fmt::format("{:.2f} ms", 1e3 * disk_sync_seconds(effort)));
  const double block_seconds = median(seconds_to_append(kBlockBytes, effort.scaled(100)));
  print_row("Writing, with a sync every 4 MiB",
            fmt::format("{:.0f} MB/s", kBlockBytes / block_seconds / 1e6));

  const Workload workload(effort.large_batches());
  const std::vector<std::string> singles(workload.events / 4,
                                         std::string(workload.bytes / workload.events, 'x'));
  const std::vector<double> seconds =
      medians(effort.runs, {[&] { return seconds_through_zeromq(singles); },
                            [&] { return seconds_through_zeromq(workload.batches); }});
  print_row("ZeroMQ over TCP, an event a message",
            events_a_second(static_cast<double>(singles.size()) / seconds[0]));
  print_row("ZeroMQ over TCP, batches of 1,500",
            events_a_second(static_cast<double>(workload.events) / seconds[1]));
}

}  // namespace hindsight::comparison
