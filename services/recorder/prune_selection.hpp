#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/log/log_view.hpp"

namespace hindsight::recorder {

// Which sources of a log to prune. Each part that is given must hold.
struct PruneSelection {
  std::vector<std::string> matches{};                         // It is of one of these.
  std::vector<std::string> sources{};                         // It answers to one of these.
  std::vector<std::pair<std::string, std::string>> labels{};  // It has all of these.
  std::optional<WallTime> idle_since{};                       // Its match has had no batch since.

  bool takes_whole_matches() const { return sources.empty() && labels.empty(); }
};

struct SelectedSource {
  std::string match{};
  std::string name{};
  storage::SourceId id{};
  std::uint64_t events = 0;  // That it has left.
  bool has_stopped = false;
};

// By match and name. One that is selected by names alone may have been pruned already.
std::vector<SelectedSource> select_sources(const storage::LogView& log, const PruneSelection& selection);

// The sources that the selection's labels might have taken, but whose start was pruned and their labels with
// it.
std::vector<SelectedSource> sources_with_pruned_labels(const storage::LogView& log,
                                                       const PruneSelection& selection);

}  // namespace hindsight::recorder
