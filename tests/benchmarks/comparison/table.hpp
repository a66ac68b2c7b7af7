#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Timing, and the Markdown table that the benchmark prints a row at a time.
namespace hindsight::comparison {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double seconds_of(const std::function<void()>& work);
// `fraction` is from 0 to 1.
double percentile(std::vector<double> samples, double fraction);
inline double median(std::vector<double> samples) { return percentile(std::move(samples), 0.5); }
// The median of each measure. They take turns, so that a slow spell of the machine falls on all alike.
std::vector<double> medians(int runs, const std::vector<std::function<double()>>& measures);

// A ratio, and the bound that it is held to.
struct Target {
  static Target at_least(double ratio, double bound) { return {ratio, bound, true}; }
  static Target at_most(double ratio, double bound) { return {ratio, bound, false}; }

  double ratio = 0;
  double bound = 0;
  bool is_floor = false;
};

std::string events_a_second(double rate);

void print_head();
void print_title(std::string_view title);
void print_row(std::string_view what, std::string_view figure);
void print_row(std::string_view what, std::string_view figure, double ratio);
void print_row(std::string_view what, std::string_view figure, Target target);
// For a figure that is itself held to a bound.
void print_bounded_row(std::string_view what, double figure, std::string_view unit, double most);

}  // namespace hindsight::comparison
