#include "schemas/event_fields.hpp"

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

}  // namespace

std::string_view type_name(const EventBody& body) {
  const auto* unknown = std::get_if<event::Unknown>(&body);
  return unknown != nullptr ? unknown->type.text() : kTypeNames[body.index()];
}

std::optional<std::size_t> find_event_type(std::string_view name) {
  static_assert(kTypeNames[0] == Schema<event::Unknown>::kName);
  for (std::size_t type = 1; type < kEventTypes; ++type) {
    if (kTypeNames[type] == name) return type;
  }
  return std::nullopt;
}

const EventBody& blank_event(std::size_t type) { return kBlankEvents[type]; }

}  // namespace hindsight
