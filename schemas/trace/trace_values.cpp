#include "schemas/trace/trace_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/error/error.hpp"
#include "base/json/json_value.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::trace_values {
namespace {

char first_character(Value& value) { return *value.raw_json_token().data(); }

// Returns a scalar as it is spelt, with any quotes taken off. Throws if the value is an object or a list.
std::string_view spelling(Value& value, const char* expected) {
  const char first = first_character(value);
  if (first == '{' || first == '[')
    throw Error("must be {}, not {}", expected, first == '{' ? "an object" : "a list");
  return first == '"' ? trimmed(value.get_string()) : bare_json_token(value);
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view digits) {
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  Number result{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(result) : std::nullopt;
}

std::optional<std::uint64_t> parse_integer(std::string_view digits) {
  if (const auto plain = parse_whole_text<std::uint64_t>(digits)) return plain;
  // 7.0 is read without a double, which would round a large handle.
  const std::size_t point = digits.find('.');
  if (point != std::string_view::npos && digits.find_first_not_of('0', point + 1) == std::string_view::npos) {
    return parse_whole_text<std::uint64_t>(digits.substr(0, point));
  }
  const auto real = parse_whole_text<double>(digits);
  if (!real || *real < 0 || *real > 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  return static_cast<std::uint64_t>(*real);
}

// The quick way to read a number that is a few digits and nothing else, as nearly all are.
std::optional<std::uint64_t> short_integer(Value& value) {
  const std::string_view token = value.raw_json_token();
  if (token.empty() || token.size() > 15 || (token.size() > 1 && token.front() == '0')) return std::nullopt;
  std::uint64_t result = 0;
  for (const char letter : token) {
    if (letter < '0' || letter > '9') return std::nullopt;
    result = 10 * result + static_cast<std::uint64_t>(letter - '0');
  }
  return result;
}

}  // namespace

std::string_view text(Value& value) {
  if (const std::string_view raw = value.raw_json_token(); raw.starts_with('"')) {
    // With no escape in it, the text can stay where it is.
    const bool plain = raw.ends_with('"') && std::ranges::find(raw, '\\') == raw.end();
    if (!plain) return value.get_string();
    return {value.get_raw_json_string().value().raw(), raw.size() - 2};
  }
  return spelling(value, "text");
}

std::string_view name(Value& value) {
  const std::string_view result = text(value);
  if (result.size() > limits::kMaxNameBytes) throw Error("is longer than {} bytes", limits::kMaxNameBytes);
  return result;
}

double number(Value& value) {
  double plain = 0;
  if (first_character(value) != '"' && value.get_double().get(plain) == simdjson::SUCCESS) return plain;
  const std::string_view digits = spelling(value, "a number");
  const auto result = parse_whole_text<double>(digits);
  if (!result || !std::isfinite(*result)) throw Error("must be a finite number, not {}", in_quotes(digits));
  return *result;
}

std::uint64_t integer(Value& value, std::uint64_t most) {
  if (const auto plain = short_integer(value); plain && *plain <= most) return *plain;
  const std::string_view digits = spelling(value, "a whole number");
  const auto result = parse_integer(digits);
  if (!result || *result > most)
    throw Error("must be a whole number from 0 to {}, not {}", most, in_quotes(digits));
  return *result;
}

bool boolean(Value& value) {
  const std::string_view given = spelling(value, "true or false");
  if (given == "true") return true;
  const std::string word = as_keyword(given);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  throw Error("must be true or false, not {}", in_quotes(given));
}

std::size_t choice(Value& value, std::span<const std::string_view> choices) {
  const std::string_view given = spelling(value, "a word");
  auto found = std::ranges::find(choices, given);
  if (found == choices.end()) found = std::ranges::find(choices, as_keyword(given));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  std::string listed;
  for (const std::string_view word : choices) listed.append(listed.empty() ? "" : ", ").append(word);
  throw Error("must be one of {}, not {}", listed, in_quotes(given));
}

void refuse_syntax(std::string_view field, const simdjson::simdjson_error& error) {
  throw Error("field {} is not valid JSON{}", in_quotes(field),
              error.error() == simdjson::STRING_ERROR ? ": it holds a bad escape" : "");
}

}  // namespace hindsight::trace_values
