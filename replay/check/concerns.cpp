#include "replay/check/concerns.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace hindsight::replay {

std::vector<Detail> details_of(const Concerns& identifying, const Concerns& context) {
  static constexpr std::array<std::pair<std::string_view, Name Concerns::*>, 11> kNames = {{
      {"ability", &Concerns::ability},
      {"action", &Concerns::action},
      {"attribute", &Concerns::attribute},
      {"blocked_by", &Concerns::blocked_by},
      {"cue", &Concerns::cue},
      {"effect", &Concerns::effect},
      {"reason", &Concerns::reason},
      {"slot", &Concerns::slot},
      {"tag", &Concerns::tag},
      {"warning", &Concerns::warning},
      {"what", &Concerns::what},
  }};
  std::vector<Detail> details;
  const auto add = [&](std::string_view name, std::string_view own, std::string_view other) {
    if (own.empty() && other.empty()) return;
    details.insert(std::ranges::upper_bound(details, name, {}, &Detail::name),
                   {name, std::string(own.empty() ? other : own), !own.empty()});
  };
  for (const auto& [name, field] : kNames) add(name, (identifying.*field).text(), (context.*field).text());
  add("field", identifying.field, context.field);
  add("variant", identifying.variant, context.variant);
  return details;
}

Name first_in_only_one(std::span<const Name> left, std::span<const Name> right) {
  Name first;
  for (const auto& [own, other] : {std::pair(left, right), std::pair(right, left)}) {
    for (const Name name : own) {
      if (first_by_text(name, first) == name && std::ranges::find(other, name) == other.end()) first = name;
    }
  }
  return first;
}

}  // namespace hindsight::replay
