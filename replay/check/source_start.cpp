#include "replay/check/source_start.hpp"

#include <algorithm>

namespace hindsight::replay {

SourceStart SourceStart::of(const Event& first) {
  const auto* started = std::get_if<event::SourceStarted>(&first.body);
  if (started == nullptr) return {first.time};
  std::vector<Label> labels(started->labels.rbegin(), started->labels.rend());
  std::ranges::stable_sort(labels, {}, [](const Label& label) { return label.name.text(); });
  labels.erase(std::ranges::unique(labels, {}, &Label::name).begin(), labels.end());
  return {first.time, parse_timestamp(started->wall_time), std::move(labels)};
}

Labels SourceStart::labels_as_text() const {
  Labels text;
  text.reserve(labels.size());
  for (const Label& label : labels) text.emplace_back(label.name.text(), label.value.text());
  return text;
}

}  // namespace hindsight::replay
