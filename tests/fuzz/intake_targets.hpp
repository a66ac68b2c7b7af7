#pragma once

#include <string>
#include <string_view>
#include <vector>

// The targets for what players' machines send besides batches.
namespace hindsight::fuzz {

bool run_ticket(std::string_view bytes);
std::vector<std::string> ticket_seeds();

// No mutant of a ticket gets past its signature, so its claims have a target of their own.
bool run_claims(std::string_view bytes);
std::vector<std::string> claims_seeds();

bool run_post(std::string_view bytes);

// The bytes of a whole connection, to a real server.
bool run_http(std::string_view bytes);
std::vector<std::string> http_seeds();

}  // namespace hindsight::fuzz
