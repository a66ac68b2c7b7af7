#pragma once

#include <string>
#include <string_view>

namespace hindsight {

inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// How types, field names and enumerated values are compared: in lower case, with no outer spaces.
inline std::string as_keyword(std::string_view text) {
  std::string keyword(trimmed(text));
  for (char& letter : keyword) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return keyword;
}

}  // namespace hindsight
