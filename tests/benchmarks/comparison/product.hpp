#pragma once

#include <functional>
#include <string>
#include <vector>

#include "services/sender/blocking_sender.hpp"
#include "tests/benchmarks/workload.hpp"

// Runs the real program, with its defaults.
namespace hindsight::comparison {

enum class Until : std::uint8_t { acknowledged, verified };

// From the first batch that `send` sends to a new `hindsight record`, until the last is acknowledged or
// verified.
double seconds_to_record(const std::string& log, const std::function<void(BlockingSender&)>& send,
                         Until until = Until::acknowledged);
double seconds_to_record(const std::string& log, const Workload& workload, Until until = Until::acknowledged);

double bytes_on_disk(const std::string& log);

struct Verified {
  double seconds = 0;
  double peak_mebibytes = 0;
};

// `hindsight verify`, from its start to its exit. Throws unless the verdict is clean.
Verified run_verify(const std::vector<std::string>& arguments, int threads = 1);

// Each event as the line that a trace has for it.
std::vector<std::string> trace_lines(const Workload& workload, std::size_t most);

}  // namespace hindsight::comparison
