#pragma once

#include <optional>

#include "schemas/events/event_fields.hpp"

namespace hindsight {

// The side that must have written an event, if only one could have.
inline std::optional<Role> writer_of(const EventBody& body) {
  std::optional<Role> writer;
  if (class_of(body).by_client) writer = Role::client;
  bool has_origin = false;
  for_each_field(body, [&]<class Member>(const Field& field, const Member& member) {
    if constexpr (std::is_same_v<Member, Origin>) {
      has_origin = true;
      writer = member == Origin::authority ? Role::server : Role::client;
    } else if constexpr (std::is_same_v<Member, Name>) {
      if (field.from_server && member && !has_origin) writer = Role::server;
    }
  });
  return writer;
}

}  // namespace hindsight
