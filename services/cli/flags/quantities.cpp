#include "services/cli/flags/quantities.hpp"

#include <charconv>
#include <initializer_list>
#include <optional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::cli {
namespace {

struct QuantityUnit {
  std::string_view suffix;
  std::uint64_t scale;
};

std::optional<std::uint64_t> parse_quantity(std::string_view text, std::initializer_list<QuantityUnit> units,
                                            std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  for (const auto& [suffix, scale] : units) {
    if (error == std::errc() && text.substr(rest - text.data()) == suffix && count <= most / scale)
      return count * scale;
  }
  return std::nullopt;
}

std::optional<std::chrono::seconds> parse_age(std::string_view text) {
  constexpr std::uint64_t kCenturySeconds = 3'155'760'000;
  const auto seconds =
      parse_quantity(text, {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}, kCenturySeconds);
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
  constexpr std::uint64_t kOne = 1;
  const auto bytes = parse_quantity(
      text, {{"", 1}, {"K", kOne << 10U}, {"M", kOne << 20U}, {"G", kOne << 30U}, {"T", kOne << 40U}},
      kOne << 62U);
  if (!bytes) throw Error("{} takes a size such as 500M or 20G, not {}", flag, in_quotes(text));
  return *bytes;
}

}  // namespace hindsight::cli
