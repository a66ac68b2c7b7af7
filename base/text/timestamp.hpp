#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace hindsight {

using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

WallTime wall_clock_now();

// Reads RFC 3339. The seconds, or the whole time of day, may be left out; with no offset it is UTC.
std::optional<WallTime> parse_timestamp(std::string_view text);

// Such as 2025-03-14T09:26:01.250Z.
std::string format_timestamp(WallTime time);

}  // namespace hindsight
