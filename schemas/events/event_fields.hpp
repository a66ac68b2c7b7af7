#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <variant>

#include <hindsight/events.hpp>

#include "schemas/event_schema.hpp"

namespace hindsight {

inline constexpr std::size_t kEventTypes = std::variant_size_v<EventBody>;

// Calls visit(const Field&, member) for each field of an event struct, a Modifier, or the one in an
// EventBody. A std::uint16_t member is always a prediction key.
template <class Record, class Visitor>
HINDSIGHT_INLINE void for_each_field(Record& record, Visitor&& visit) {
  if constexpr (std::is_same_v<std::remove_const_t<Record>, EventBody>) {
    std::visit([&visit](auto& body) { for_each_field(body, visit); }, record);
  } else {
    Schema<std::remove_const_t<Record>>::fields(record, visit);
  }
}

inline constexpr auto kEventClasses = []<std::size_t... Type>(std::index_sequence<Type...>) {
  return std::array{kClassOf<std::variant_alternative_t<Type, EventBody>>...};
}(std::make_index_sequence<kEventTypes>());

inline const EventClass& class_of(const EventBody& body) { return kEventClasses[body.index()]; }

// As a trace spells it, such as "effect_applied". An unknown event gives the type that it came with.
std::string_view type_name(const EventBody& body);

// The index in EventBody of the known type of exactly this name.
std::optional<std::size_t> find_event_type(std::string_view name);

// An event of the type at that index, with every field absent.
const EventBody& blank_event(std::size_t type);

}  // namespace hindsight
