// The product beside its peers and the machine's limits. scripts/benchmark runs it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>
#include <set>

#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"

int main(int count, char** words) try {
  using namespace hindsight::comparison;
  using Section = std::pair<std::string_view, void (*)(const Effort&)>;
  constexpr std::array kSections{Section("machine", measure_machine),  Section("game", measure_game_rates),
                                 Section("crowds", measure_crowds),    Section("ingest", measure_ingest),
                                 Section("latency", measure_latency),  Section("publish", measure_publishing),
                                 Section("verify", measure_verifying), Section("ticks", measure_ticks),
                                 Section("scale", measure_scale),      Section("soak", measure_soak)};

  std::set<std::string_view> chosen(words + 1, words + count);
  const Effort effort = chosen.erase("--quick") != 0 ? Effort{.runs = 1, .size = 0.01} : Effort();
  for (const std::string_view name : chosen) {
    if (std::ranges::count(kSections, name, &Section::first) != 0) continue;
    throw hindsight::Error(
        "{} is none of --quick, machine, game, crowds, ingest, latency, publish, verify, ticks, scale and "
        "soak",
        name);
  }
  print_head();
  for (const auto& [name, measure] : kSections) {
    if (chosen.empty() || chosen.contains(name)) measure(effort);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
