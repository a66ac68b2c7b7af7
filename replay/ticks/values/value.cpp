#include "replay/ticks/values/value.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "base/json/json_value.hpp"
#include "base/text/keyword.hpp"
#include "replay/match/counted.hpp"

namespace hindsight::replay::ticks {
namespace {

// Keeps values of different kinds apart.
enum class Salt : std::uint8_t { string = 1, word, positive, negative, real, list, object };

// SplitMix64's finaliser, which maps no two numbers to one.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31U;
}

std::uint64_t chain(std::uint64_t so_far, std::uint64_t next) { return scramble(scramble(so_far) + next); }
std::uint64_t salted(Salt salt, std::uint64_t bits) { return chain(static_cast<std::uint64_t>(salt), bits); }
std::uint64_t salted(Salt salt, std::string_view text) {
  return salted(salt, std::hash<std::string_view>()(text));
}

std::uint64_t whole_digest(bool is_negative, std::uint64_t magnitude) {
  return salted(is_negative && magnitude != 0 ? Salt::negative : Salt::positive, magnitude);
}

template <class Number>
std::optional<Number> read_all(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// The exact value of a number such as 9007199254740993.0 or 1.5e18, if that is whole and fits.
std::optional<std::uint64_t> exact_whole(std::string_view number) {
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  std::string_view power = number.substr(std::min(mark + 1, number.size()));
  if (power.starts_with('+')) power.remove_prefix(1);
  std::string digits(number.substr(0, mark));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const auto whole_digits =
      static_cast<std::size_t>(static_cast<std::int64_t>(point) + read_all<std::int32_t>(power).value_or(0));
  if (digits.find_first_not_of('0', whole_digits) != std::string::npos) return std::nullopt;
  digits.resize(whole_digits, '0');
  return read_all<std::uint64_t>(digits);
}

std::uint64_t number_digest(std::string_view token) {
  const bool is_negative = token.starts_with('-');
  const std::string_view magnitude = token.substr(is_negative ? 1 : 0);
  if (const auto whole = read_all<std::uint64_t>(magnitude)) return whole_digest(is_negative, *whole);
  const std::optional<double> real = read_all<double>(magnitude);
  // It is beyond a double, so only the same spelling is the same number.
  if (!real) return salted(Salt::word, token);
  if (*real >= 0x1p53 && *real <= 0x1p64) {
    if (const auto whole = exact_whole(magnitude)) return whole_digest(is_negative, *whole);
  }
  if (*real < 0x1p64 && *real == std::floor(*real))
    return whole_digest(is_negative, static_cast<std::uint64_t>(*real));
  return salted(Salt::real, std::bit_cast<std::uint64_t>(is_negative ? -*real : *real));
}

std::uint64_t parsed_digest(simdjson::ondemand::value value, std::size_t depth) {
  using Type = simdjson::ondemand::json_type;
  if (depth >= kMaxJsonDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  const Type type = value.type();
  std::uint64_t parts = 0;
  if (type == Type::object) {
    // A sum does not depend on the order of its terms.
    for (simdjson::ondemand::field field : value.get_object()) {
      const std::uint64_t name = salted(Salt::string, std::string_view(field.unescaped_key()));
      parts += chain(name, parsed_digest(field.value(), depth + 1));
    }
    return salted(Salt::object, parts);
  }
  if (type == Type::array) {
    for (simdjson::ondemand::value item : value.get_array())
      parts = chain(parts, parsed_digest(item, depth + 1));
    return salted(Salt::list, parts);
  }
  if (type == Type::string) return salted(Salt::string, std::string_view(value.get_string()));
  if (type != Type::number) return salted(Salt::word, bare_json_token(value));
  const std::string_view token = trimmed(value.raw_json_token());
  // Reading it as a double is the quick way to check it, but that refuses a number past a double's range.
  return number_digest(value.get_double().error() == simdjson::SUCCESS ? token : bare_json_token(value));
}

bool is_plain_string(std::string_view json) {
  if (json.size() < 2 || json.front() != '"' || json.back() != '"') return false;
  return std::ranges::none_of(json.substr(1, json.size() - 2),
                              [](char letter) { return letter == '"' || letter == '\\'; });
}

}  // namespace

std::uint64_t digest_of(std::string_view json) {
  // Checksums come in these two forms, which need no parser.
  if (is_plain_string(json)) return salted(Salt::string, json.substr(1, json.size() - 2));
  if (const auto whole = read_all<std::uint64_t>(json); whole && (json.front() != '0' || json.size() == 1))
    return whole_digest(false, *whole);

  std::uint64_t digest = 0;
  const bool is_json =
      read_json(json, [&](simdjson::ondemand::value value) { digest = parsed_digest(value, 0); });
  return is_json ? digest : salted(Salt::string, json);
}

Value::Value(std::string_view json)
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): see the member.
    : text_(std::allocate_shared_for_overwrite<char[]>(CountingAllocator<char>(), json.size())),
      size_(json.size()),
      digest_(digest_of(json)) {
  std::ranges::copy(json, text_.get());
}

}  // namespace hindsight::replay::ticks
