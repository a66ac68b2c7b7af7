#include "replay/triage/match_labels.hpp"

#include <algorithm>

#include "replay/match/match.hpp"

namespace hindsight::replay {
namespace {

std::string_view own_label(const SourceSummary* source, std::string_view label) {
  if (source == nullptr) return {};
  const auto found = std::ranges::find(source->labels, label, &Labels::value_type::first);
  return found != source->labels.end() ? std::string_view(found->second) : std::string_view();
}

}  // namespace

MatchLabels::MatchLabels(const MatchSummary& match) : match_(&match) {
  for (const SourceSummary& source : match.sources) {
    for (const auto& [name, value] : source.labels) {
      if (value.empty()) continue;
      std::string_view& shared = shared_.try_emplace(name, value).first->second;
      if (shared != value || name == kPlayerLabel) shared = {};
    }
  }
}

const SourceSummary* MatchLabels::find(std::string_view source) const {
  const auto found = std::ranges::lower_bound(
      match_->sources, source, {}, [](const SourceSummary& each) { return std::string_view(each.name); });
  return found != match_->sources.end() && found->name == source ? &*found : nullptr;
}

std::string_view MatchLabels::client_of(std::string_view source, std::string_view owner) const {
  if (find(source)->role != Role::server) return source;
  return owner == source ? std::string_view() : owner;
}

std::string_view MatchLabels::player(std::string_view client) const {
  const std::string_view label = own_label(find(client), kPlayerLabel);
  return label.empty() ? short_name(client) : label;
}

std::string_view MatchLabels::value(std::string_view source, std::string_view label) const {
  if (const std::string_view own = own_label(find(source), label); !own.empty()) return own;
  const auto shared = shared_.find(label);
  return shared != shared_.end() ? shared->second : std::string_view();
}

Labels MatchLabels::all_of(std::string_view source) const {
  Labels labels;
  for (const auto& [name, shared] : shared_) {
    if (const std::string_view text = value(source, name); !text.empty()) labels.emplace_back(name, text);
  }
  return labels;
}

}  // namespace hindsight::replay
