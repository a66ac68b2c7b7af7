#include "base/terminal/printable.hpp"

#include <fmt/format.h>

#include "base/text/utf8.hpp"

namespace hindsight {
namespace {

char32_t code_point_of(std::string_view character) {
  char32_t value = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) value &= 0x7FU >> character.size();
  for (const char trailing : character.substr(1))
    value = (value << 6U) | (static_cast<unsigned char>(trailing) & 0x3FU);
  return value;
}

// These steer a terminal or, for the last two, may not stand in XML.
bool must_be_spelt_out(char32_t value) {
  return value < 0x20 || (value >= 0x7F && value <= 0x9F) || (value >= 0x2028 && value <= 0x202E) ||
         (value >= 0x2066 && value <= 0x2069) || value == 0xFFFE || value == 0xFFFF;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, length == 0 ? 1 : length);
    const char32_t value = code_point_of(character);
    if (length != 0 && !must_be_spelt_out(value)) {
      out += character;
    } else if (length <= 1) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned>(value));
    } else {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(value));
    }
    text.remove_prefix(character.size());
  }
  return out;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShownBytes = 80;
  if (text.size() <= kShownBytes) return '"' + printable(text) + '"';
  return '"' + printable(repair_utf8(text, kShownBytes)) + "…\"";
}

}  // namespace hindsight
