#include "services/cli/flags/quantities.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <map>
#include <optional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::cli {
namespace {

std::optional<std::uint64_t> parse_quantity(std::string_view text, const CLI::Validator& units,
                                            std::uint64_t most) {
  // CLI11 alone would take "-1" as a huge number, "010" as 8, and a bare "d" as one day.
  std::uint64_t count = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc()) return std::nullopt;
  std::string scaled = std::to_string(count).append(text.substr(unit - text.data()));
  try {
    if (!units(scaled).empty()) return std::nullopt;
  } catch (const CLI::ValidationError&) {
    return std::nullopt;
  }
  count = std::stoull(scaled);
  return count <= most ? std::optional(count) : std::nullopt;
}

std::optional<std::chrono::seconds> parse_age(std::string_view text) {
  constexpr std::uint64_t kCenturySeconds = 3'155'760'000;
  // Case matters, so that 1M is not taken for a minute by someone who meant a month.
  const CLI::AsNumberWithUnit units(
      std::map<std::string, std::uint64_t>{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}},
      CLI::AsNumberWithUnit::UNIT_REQUIRED);
  const auto seconds = parse_quantity(text, units, kCenturySeconds);
  return seconds ? std::optional(std::chrono::seconds(*seconds)) : std::nullopt;
}

}  // namespace

std::chrono::seconds parse_age_flag(std::string_view flag, std::string_view text) {
  if (const auto age = parse_age(text)) return *age;
  throw Error("{} takes an age such as 90s, 15m, 12h or 30d, not {}", flag, in_quotes(text));
}

WallTime parse_time_flag(std::string_view flag, std::string_view text) {
  if (const auto time = parse_timestamp(text)) return *time;
  if (const auto age = parse_age(text)) return wall_clock_now() - *age;
  throw Error("{} takes a time such as 2025-03-14T09:26:00Z or an age such as 15m, not {}", flag,
              in_quotes(text));
}

std::uint64_t parse_size_flag(std::string_view flag, std::string_view text) {
  constexpr bool kCountsInThousands = false;
  const auto bytes = parse_quantity(text, CLI::AsSizeValue(kCountsInThousands), std::uint64_t{1} << 62U);
  if (!bytes) throw Error("{} takes a size such as 500M or 20G, not {}", flag, in_quotes(text));
  return *bytes;
}

}  // namespace hindsight::cli
