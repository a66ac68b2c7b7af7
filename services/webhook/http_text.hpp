#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text/timestamp.hpp"

// The pieces of HTTP that a user or a receiver writes. They may hold secrets, so no error quotes them.
namespace hindsight::webhook {

struct Url {
  std::string origin;  // Such as https://example.com:8443.
  std::string target;  // The path and the query.
};

// Throws Error unless it is an http or https URL with no password in it.
Url parse_url(std::string_view text);

using Headers = std::vector<std::pair<std::string, std::string>>;

// Reads lines of NAME: VALUE, passing over empty ones and those that start with '#'. Throws Error, naming
// `origin` and the line, for one that is malformed or is a header that the webhook sets itself.
Headers parse_headers(std::string_view text, const std::string& origin);

// How long a Retry-After header, of seconds or a date, asks to wait: an hour at most. Empty if it is
// malformed.
std::optional<std::chrono::seconds> parse_retry_after(std::string_view value, WallTime now);

}  // namespace hindsight::webhook
