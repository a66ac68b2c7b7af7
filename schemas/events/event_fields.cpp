#include "schemas/events/event_fields.hpp"

#include <array>
#include <utility>

namespace hindsight {
namespace {

constexpr auto kTypeNames = []<std::size_t... Type>(std::index_sequence<Type...>) {
  return std::array{Schema<std::variant_alternative_t<Type, EventBody>>::kName...};
}(std::make_index_sequence<kEventTypes>());

constexpr auto kBlankEvents = []<std::size_t... Type>(std::index_sequence<Type...>) {
  return std::array{EventBody(std::in_place_index<Type>)...};
}(std::make_index_sequence<kEventTypes>());

// A hash table that is built at compile time, since reading a trace looks up a type for every line.
constexpr std::size_t kSlots = 256;
static_assert(kEventTypes < kSlots);

constexpr std::size_t first_slot(std::string_view name) {
  return name.empty() ? 0
                      : (name.size() * 37 + static_cast<unsigned char>(name[name.size() * 3 / 4])) % kSlots;
}

constexpr auto kTypesBySlot = [] {
  std::array<std::uint8_t, kSlots> types{};
  for (std::size_t type = 1; type < kEventTypes; ++type) {
    std::size_t slot = first_slot(kTypeNames[type]);
    while (types[slot] != 0) slot = (slot + 1) % kSlots;
    types[slot] = static_cast<std::uint8_t>(type);
  }
  return types;
}();

}  // namespace

std::string_view type_name(const EventBody& body) {
  const auto* unknown = std::get_if<event::Unknown>(&body);
  return unknown != nullptr ? unknown->type.text() : kTypeNames[body.index()];
}

std::optional<std::size_t> find_event_type(std::string_view name) {
  static_assert(kTypeNames[0] == Schema<event::Unknown>::kName);
  for (std::size_t slot = first_slot(name); kTypesBySlot[slot] != 0; slot = (slot + 1) % kSlots) {
    if (kTypeNames[kTypesBySlot[slot]] == name) return kTypesBySlot[slot];
  }
  return std::nullopt;
}

const EventBody& blank_event(std::size_t type) { return kBlankEvents[type]; }

}  // namespace hindsight
