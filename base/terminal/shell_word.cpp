#include "base/terminal/shell_word.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/terminal/printable.hpp"

namespace hindsight {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') ||
           std::string_view("_-+./:@,").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word;
  if (printable(text) == text) {
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return "'" + word + "'";
  }
  for (const char letter : text)
    word += is_plain(letter) ? std::string(1, letter)
                             : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  return "$'" + word + "'";
}

}  // namespace hindsight
