#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/benchmarks/comparison/load.hpp"

// Runs the real program, with its defaults.
namespace hindsight::comparison {

struct Recorded {
  double acknowledged_seconds = 0;  // From the first batch sent to the last one acknowledged,
  double checked_seconds = 0;       // and to the last one checked live.
  double peak_mebibytes = 0;        // Of the recorder.
};

// Gets the recorder's endpoint, and gives the seconds from its first batch to the last acknowledgement.
using Send = std::function<double(const std::string& endpoint)>;

// Into a new `hindsight record` with those flags, which is then stopped. The credentials are a subscriber's.
Recorded record(const std::string& log, const Send& send, const std::vector<std::string>& flags = {},
                const Credentials& credentials = {});
Recorded record(const std::string& log, const Workload& workload, const Load& load = {});

// From a game's writing of an event that breaks a rule to a subscriber's hearing of the finding, again and
// again for about that long.
std::vector<double> seconds_to_finding(const std::string& endpoint, double duration);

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
