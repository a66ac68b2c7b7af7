// The runtime's enumerators as text.

#include <array>
#include <cstddef>
#include <string_view>

#include <hindsight/prediction/packet.hpp>

namespace hindsight::prediction {
namespace {

template <auto Last, std::size_t Count>
std::string_view word_for(decltype(Last) value, const std::array<const char*, Count>& words) {
  static_assert(Count == static_cast<std::size_t>(Last) + 1);
  return value <= Last ? words[static_cast<std::size_t>(value)] : "unknown";
}

}  // namespace

std::string_view to_string(Refusal refusal) {
  static constexpr std::array kWords{
      "none",     "unknown_actor", "not_granted", "not_controlled", "wrong_side",    "already_active",
      "cooldown", "cost",          "blocked",     "missing_tag",    "ability_check", "parent_rejected",
      "too_many", "no_key",        "stale_key",   "damage",         "periodic",      "removal",
      "ended",    "non_instanced", "not_defined", "bad_value",      "immune"};
  return word_for<Refusal::immune>(refusal, kWords);
}

std::string_view to_string(Slot slot) {
  static constexpr std::array kWords{"target",        "confirm",        "cancel",
                                     "input_pressed", "input_released", "sync"};
  return word_for<Slot::sync>(slot, kWords);
}

std::string_view to_string(Drop drop) {
  static constexpr std::array kWords{"none",     "not_connected", "malformed",     "unknown_target_kind",
                                     "replayed", "flood",         "other_rulebook"};
  return word_for<Drop::other_rulebook>(drop, kWords);
}

}  // namespace hindsight::prediction
