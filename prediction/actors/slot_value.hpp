#pragma once

#include <cmath>
#include <string>

#include <hindsight/prediction/packet.hpp>
#include <hindsight/prediction/rulebook.hpp>

namespace hindsight::prediction::detail {

inline constexpr std::size_t kSlots = static_cast<std::size_t>(Slot::sync) + 1;

inline bool is_finite(Vec3 vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

// Whether a value is within the limits, finite, and of kinds that the rulebook knows.
Drop check_value(const Rulebook& rules, const SlotValue& value);
Drop check_event(const Rulebook& rules, const GameEvent& event);

// The payload of a data event. It replaces what `json` holds, and is empty for a value with nothing in it.
void write_json(const SlotValue& value, std::string& json);

}  // namespace hindsight::prediction::detail
