#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

namespace hindsight {

// Orders text as people order versions: a run of digits counts as its number, so "1.9" is before "1.10". Only
// equal texts tie.
inline bool comes_naturally_before(std::string_view a, std::string_view b) {
  constexpr std::string_view kDigits = "0123456789";
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto take_number = [&](std::string_view& text) {
    std::string_view number = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(number.size());
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
    return std::pair(number.size(), number);
  };
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (is_digit(left.front()) && is_digit(right.front())) {
      const auto own = take_number(left);
      const auto other = take_number(right);
      if (own != other) return own < other;
    } else if (left.front() != right.front()) {
      return left < right;
    } else {
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.empty() && right.empty() ? a < b : left.empty();
}

}  // namespace hindsight
