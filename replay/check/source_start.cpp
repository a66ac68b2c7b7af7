#include "replay/check/source_start.hpp"

#include <map>

namespace hindsight::replay {

SourceStart SourceStart::of(const Event& first) {
  const auto* started = std::get_if<event::SourceStarted>(&first.body);
  if (started == nullptr) return {first.time};
  std::map<std::string_view, Label> by_name;
  for (const Label& label : started->labels) by_name[label.name.text()] = label;
  std::vector<Label> labels;
  labels.reserve(by_name.size());
  for (const auto& [name, label] : by_name) labels.push_back(label);
  return {first.time, parse_timestamp(started->wall_time), std::move(labels)};
}

Labels SourceStart::labels_as_text() const {
  Labels text;
  text.reserve(labels.size());
  for (const Label& label : labels) text.emplace_back(label.name.text(), label.value.text());
  return text;
}

}  // namespace hindsight::replay
