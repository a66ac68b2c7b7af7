#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"

namespace hindsight::net {

// A matchmaker's word that its bearer may write one source of one match. It travels as a JWT.
struct Ticket {
  std::string subject{};  // Stored as the sender.
  std::string match{};
  std::string source{};  // It also covers that name with a suffix, such as alice~3f9c1e07b2d4a865.
  Role role = Role::client;
  WallTime expires{};
  WallTime not_before{};
  std::size_t signer = 0;  // Stands for the key that was found to have signed it.

  // Why it is not good at that time, if it is not.
  std::optional<std::string> untimely(WallTime now) const;
};

// A JWT's claims, as JSON. `not_before` is left out.
std::string claims_of(const Ticket& ticket);
// Throws Error, naming the claim, unless they are a ticket's.
Ticket read_claims(std::string_view json);

}  // namespace hindsight::net
