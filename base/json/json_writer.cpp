#include "base/json/json_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text/utf8.hpp"

namespace hindsight {
namespace {

bool is_plain_json(char letter) {
  return letter >= ' ' && letter < '\x7F' && letter != '"' && letter != '\\';
}

// Appends the character that `text` starts with, which is not plain, and returns its length.
std::size_t append_special(std::string& out, std::string_view text) {
  const std::size_t length = utf8_length(text);
  if (length == 0) {
    out += "\\ufffd";
    return 1;
  }
  const auto last = static_cast<unsigned char>(text[length - 1]);
  if (text[0] == '"' || text[0] == '\\') {
    out.append(1, '\\').append(1, text[0]);
  } else if (text[0] == '\n') {
    out += "\\n";
  } else if (length == 1 || (text[0] == '\xC2' && last < 0xA0)) {
    out += fmt::format("\\u{:04x}", last);
  } else {
    out += text.substr(0, length);
  }
  return length;
}

}  // namespace

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (needs_comma_) *out_ += ',';
  *out_ += json;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  *out_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  *out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  raw("\"");
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && is_plain_json(text[plain])) ++plain;
    *out_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(append_special(*out_, text));
  }
  *out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  std::array<char, 64> digits{};
  // People write 100000 and 0.0005, though 1e+05 and 5e-04 are shorter.
  const bool everyday = std::abs(number) >= 1e-6 && std::abs(number) < 1e15;
  const auto format = everyday ? std::chars_format::fixed : std::chars_format::general;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr;
  return raw({digits.data(), static_cast<std::size_t>(end - digits.data())});
}

}  // namespace hindsight
