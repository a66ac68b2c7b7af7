#include <charconv>
#include <cstdlib>
#include <fstream>

#include <hindsight/test_kit/report.hpp>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/utf8_path.hpp"

namespace hindsight::test_kit {
namespace {

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the kit never changes it.
  return value != nullptr ? value : "";
}

std::optional<std::uint64_t> only_seed() {
  const std::string_view text = environment_value("HINDSIGHT_SEED");
  if (text.empty()) return std::nullopt;
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error("HINDSIGHT_SEED is {}, which is not a seed's number", in_quotes(text));
  return seed;
}

void add_totals(Report& sum, const Report& other) {
  sum.matches += other.matches;
  sum.events += other.events;
  sum.confirmed += other.confirmed;
  sum.rejected += other.rejected;
  for (const auto& [rule, count] : other.warnings) sum.warnings[rule] += count;
  sum.notes.insert(other.notes.begin(), other.notes.end());
}

// A file that cannot be written must not cost the report of the failure.
void save_trace(Report& report) {
  const std::string_view path = environment_value("HINDSIGHT_TRACE");
  if (path.empty() || std::ofstream(path_of(path), std::ios::binary) << report.trace << std::flush) return;
  report.problems.push_back(
      fmt::format("for HINDSIGHT_TRACE, cannot write {}: {}", path, std::generic_category().message(errno)));
}

Report play_one(const std::function<Report(std::uint64_t seed)>& play, std::uint64_t seed) try {
  Report report = play(seed);
  if (report.matches == 0) report.problems.emplace_back("no match was played");
  return report;
} catch (const std::exception& error) {
  return {.problems = {fmt::format("an exception was thrown: {}", error.what())}};
}

}  // namespace

Report play_seeds(std::uint64_t count, const std::function<Report(std::uint64_t seed)>& play) {
  if (count == 0) throw Error("play_seeds was asked for no seeds");
  const std::optional<std::uint64_t> only = only_seed();
  Report sum;
  if (only) sum.notes.insert(fmt::format("HINDSIGHT_SEED is set, so only seed {} was played", *only));
  for (std::uint64_t played = 0; played < (only ? 1 : count); ++played) {
    const std::uint64_t seed = only.value_or(played + 1);
    Report report = play_one(play, seed);
    if (!report) {
      add_totals(report, sum);
      report.seed = seed;
      save_trace(report);
      return report;
    }
    add_totals(sum, report);
  }
  return sum;
}

}  // namespace hindsight::test_kit
