#include "tests/benchmarks/comparison/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace hindsight::comparison {
namespace {

void print_cells(std::string_view what, std::string_view figure, std::string_view ratio,
                 std::string_view target) {
  fmt::print("| {} | {} | {} | {} |\n", what, figure, ratio, target);
  static_cast<void>(std::fflush(stdout));
}

std::string ratio_text(double ratio) { return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 2 : 1); }

const char* outcome(bool met) { return met ? "met" : "**missed**"; }

}  // namespace

double seconds_of(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return seconds_since(start);
}

double percentile(std::vector<double> samples, double fraction) {
  std::ranges::sort(samples);
  return samples.at(static_cast<std::size_t>(fraction * static_cast<double>(samples.size() - 1)));
}

std::vector<double> medians(int runs, const std::vector<std::function<double()>>& measures) {
  std::vector<std::vector<double>> samples(measures.size());
  for (int run = 0; run < runs; ++run) {
    for (std::size_t index = 0; index < measures.size(); ++index) samples[index].push_back(measures[index]());
  }
  std::vector<double> middles(samples.size());
  std::ranges::transform(samples, middles.begin(), median);
  return middles;
}

std::string events_a_second(double rate) { return fmt::format("{:.2f} M events/s", rate / 1e6); }

void print_head() {
  print_cells("what", "median", "ratio", "target");
  print_cells("---", "---:", "---:", "---");
}

void print_title(std::string_view title) { print_cells(fmt::format("**{}**", title), "", "", ""); }
void print_row(std::string_view what, std::string_view figure) { print_cells(what, figure, "", ""); }

void print_row(std::string_view what, std::string_view figure, double ratio) {
  print_cells(what, figure, ratio_text(ratio), "");
}

void print_row(std::string_view what, std::string_view figure, Target target) {
  const bool met = target.is_floor ? target.ratio >= target.bound : target.ratio <= target.bound;
  print_cells(what, figure, ratio_text(target.ratio),
              fmt::format("{} {:.3g}×, {}", target.is_floor ? "≥" : "≤", target.bound, outcome(met)));
}

void print_bounded_row(std::string_view what, double figure, std::string_view unit, double most) {
  print_cells(what, fmt::format("{:.1f} {}", figure, unit), "",
              fmt::format("≤ {}, {}", most, outcome(figure <= most)));
}

}  // namespace hindsight::comparison
