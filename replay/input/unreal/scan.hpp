#pragma once

#include <charconv>
#include <optional>
#include <string_view>

// Small steps in taking a line apart. What they return are views of the line.
namespace hindsight::replay::unreal {

inline constexpr std::string_view kDigits = "0123456789";

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// What follows the first `marker`, or nothing if there is none.
inline std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  return found == std::string_view::npos ? std::string_view() : text.substr(found + marker.size());
}

// What precedes the first `marker`, or all the text if there is none.
inline std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

inline std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kDigits));
}

// Empty unless the whole text is one number with no sign.
template <class Number>
std::optional<Number> as_number(std::string_view text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace hindsight::replay::unreal
