#include "services/net/tickets/ticket.hpp"

#include <simdjson.h>

#include <algorithm>

#include "base/error/error.hpp"
#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::net {
namespace {

constexpr std::string_view kAudience = "hindsight";

std::string name_claim(const simdjson::dom::object& claims, std::string_view claim) {
  std::string_view text;
  if (claims[claim].get(text) != simdjson::SUCCESS || text.empty() || text.size() > limits::kMaxNameBytes)
    throw Error("the ticket needs the claim \"{}\", as text of 1 to {} bytes", claim, limits::kMaxNameBytes);
  return std::string(text);
}

WallTime time_claim(const simdjson::dom::object& claims, std::string_view claim) {
  // The year 5138. A later time was given in milliseconds, and would make a ticket good for ever.
  constexpr double kLatest = 1e11;
  double seconds = 0;
  if (claims[claim].get(seconds) != simdjson::SUCCESS || seconds < 0 || seconds > kLatest)
    throw Error("the ticket needs the claim \"{}\", as a number of seconds since 1970", claim);
  return WallTime(std::chrono::duration_cast<WallTime::duration>(std::chrono::duration<double>(seconds)));
}

// A JWT that names its audience must be refused by everyone else (RFC 7519, section 4.1.3).
bool is_for_us(const simdjson::dom::object& claims) {
  const auto names_us = [](simdjson::dom::element audience) {
    std::string_view name;
    return audience.get(name) == simdjson::SUCCESS && name == kAudience;
  };
  simdjson::dom::element audience;
  if (claims["aud"].get(audience) != simdjson::SUCCESS) return true;
  simdjson::dom::array several;
  if (audience.get(several) != simdjson::SUCCESS) return names_us(audience);
  return std::any_of(several.begin(), several.end(), names_us);
}

}  // namespace

std::optional<std::string> Ticket::untimely(WallTime now) const {
  // A matchmaker's clock may be a little ahead, and its fresh tickets must not be refused for that.
  constexpr std::chrono::minutes kClockSkew(1);
  if (now >= expires) return fmt::format("the ticket expired at {}", format_timestamp(expires));
  if (now + kClockSkew < not_before)
    return fmt::format("the ticket is not good before {}", format_timestamp(not_before));
  return std::nullopt;
}

std::string claims_of(const Ticket& ticket) {
  std::string json;
  JsonWriter(json)
      .begin_object()
      .field("sub", ticket.subject)
      .field("aud", kAudience)
      .field("match", ticket.match)
      .field("source", ticket.source)
      .field("role", ticket.role == Role::server ? "server" : "client")
      .field("exp", std::chrono::ceil<std::chrono::seconds>(ticket.expires).time_since_epoch().count())
      .end_object();
  return json;
}

Ticket read_claims(std::string_view json) {
  simdjson::dom::parser parser;
  simdjson::dom::object claims;
  if (parser.parse(simdjson::padded_string(json)).get(claims) != simdjson::SUCCESS)
    throw Error("the ticket's claims are not a JSON object");
  if (!is_for_us(claims)) throw Error("the ticket's claim \"aud\" does not name \"{}\"", kAudience);
  Ticket ticket{.subject = name_claim(claims, "sub"),
                .match = name_claim(claims, "match"),
                .source = name_claim(claims, "source"),
                .expires = time_claim(claims, "exp")};
  // A cluster carries the sender in a header, which could not hold these.
  if (printable(ticket.subject) != ticket.subject || ticket.subject.starts_with(' ') ||
      ticket.subject.ends_with(' '))
    throw Error("the ticket's claim \"sub\" has a control character, or a space at an end");
  const std::string role = name_claim(claims, "role");
  if (role != "client" && role != "server")
    throw Error("the ticket's claim \"role\" is client or server, not {}", in_quotes(role));
  ticket.role = role == "server" ? Role::server : Role::client;
  if (claims["nbf"].error() == simdjson::SUCCESS) ticket.not_before = time_claim(claims, "nbf");
  return ticket;
}

}  // namespace hindsight::net
