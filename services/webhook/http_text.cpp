#include "services/webhook/http_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <sstream>

#include "base/error/error.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"

namespace hindsight::webhook {
namespace {

bool is_visible(char letter) { return letter > ' ' && letter <= '~'; }

// Whether it has only letters, digits and those `others`, and at least one.
bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(as_keyword(text), [others](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
           others.find(letter) != std::string_view::npos;
  }) && trimmed(text) == text;
}

// Empty unless it is all digits. A number that is too large comes back as the largest.
std::optional<std::uint32_t> parse_count(std::string_view text) {
  std::uint32_t count = UINT32_MAX;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  return !text.empty() && end == text.data() + text.size() ? std::optional(count) : std::nullopt;
}

}  // namespace

Url parse_url(std::string_view text) {
  if (!text.starts_with("http://") && !text.starts_with("https://"))
    throw Error("a webhook's URL starts with http:// or https://");
  if (!std::ranges::all_of(text, is_visible))
    throw Error("a webhook's URL is ASCII with no spaces; write other characters with %, such as %20");
  text = text.substr(0, text.find('#'));
  const std::size_t start = text.find("//") + 2;
  const std::string_view origin = text.substr(0, text.find_first_of("/?", start));
  std::string_view host = origin.substr(start);
  if (host.find('@') != std::string_view::npos)
    throw Error("a webhook's URL takes no password; put an Authorization header in --webhook-headers FILE");
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    const std::uint32_t port = parse_count(host.substr(colon + 1)).value_or(0);
    if (port == 0 || port > UINT16_MAX) throw Error("a webhook's port is a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (!(is_bracketed ? is_word(host.substr(1, host.size() - 2), ":") : is_word(host, ".-_")))
    throw Error("a webhook's URL has no valid host");
  const std::string target(text.substr(origin.size()));
  return {std::string(origin), target.starts_with('/') ? target : "/" + target};
}

Headers parse_headers(std::string_view text, const std::string& origin) {
  constexpr std::array<std::string_view, 4> kOwn{"content-length", "content-type", "idempotency-key",
                                                 "transfer-encoding"};
  Headers headers;
  std::istringstream lines{std::string(without_utf8_mark(text))};
  int number = 0;
  for (std::string whole; std::getline(lines, whole);) {
    ++number;
    const std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const std::string_view name = line.substr(0, colon);
    const std::string_view value = colon == std::string_view::npos ? "" : trimmed(line.substr(colon + 1));
    if (!is_word(name, "-_.") || value.empty() ||
        !std::ranges::all_of(value, [](char letter) { return letter == ' ' || is_visible(letter); }))
      throw Error("{}:{}: a line is NAME: VALUE, in ASCII, such as Authorization: Bearer TOKEN", origin,
                  number);
    if (std::ranges::find(kOwn, as_keyword(name)) != kOwn.end())
      throw Error("{}:{}: the webhook sets {} itself", origin, number, name);
    headers.emplace_back(name, value);
  }
  return headers;
}

std::optional<std::chrono::seconds> parse_retry_after(std::string_view value, WallTime now) {
  using std::chrono::seconds;
  const std::string text(trimmed(value));
  seconds wait{};
  if (const std::optional<std::uint32_t> count = parse_count(text)) {
    wait = seconds(*count);
  } else if (std::tm date{}; ::strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) != nullptr) {
    wait = seconds(::timegm(&date)) - std::chrono::floor<seconds>(now).time_since_epoch();
  } else {
    return std::nullopt;
  }
  return std::clamp<seconds>(wait, seconds(0), std::chrono::hours(1));
}

}  // namespace hindsight::webhook
