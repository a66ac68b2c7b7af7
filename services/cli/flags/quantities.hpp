#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "base/text/timestamp.hpp"

// Values of flags that have a unit. Each function throws, naming `flag`, if it cannot read one.
namespace hindsight::cli {

// Such as 90s, 15m, 12h or 30d.
std::chrono::seconds parse_age_flag(std::string_view flag, std::string_view text);
// An RFC 3339 time, a date, or an age.
WallTime parse_time_flag(std::string_view flag, std::string_view text);
// Bytes, or such as 500M, 20G or 20GiB, which count in 1,024s.
std::uint64_t parse_size_flag(std::string_view flag, std::string_view text);

}  // namespace hindsight::cli
