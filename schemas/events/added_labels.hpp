#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight {

// Labels that a tool gives each source that it stores, by name and value.
using AddedLabels = std::vector<std::pair<std::string, std::string>>;

// A source's own labels and the added ones, which take the place of any with the same name. `names` is
// anything that can intern().
template <class Interner>
std::vector<Label> with_added(std::span<const Label> own, const AddedLabels& added, Interner& names) {
  std::vector<Label> labels(own.begin(), own.end());
  for (const auto& [text, value] : added) {
    const Name name = names.intern(text);
    std::erase_if(labels, [&](const Label& label) { return label.name == name; });
    labels.push_back({name, names.intern(value)});
  }
  return labels;
}

}  // namespace hindsight
