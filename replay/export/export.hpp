#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/keys/model/key_clock.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

// An event passes if it fits one entry of each list that has any.
struct ExportFilter {
  std::vector<std::string> sources{};  // "alice" also finds "alice~3f9c".
  std::vector<std::string> types{};
  // A removal goes with the key and the actor of what it removes, and data with both of its keys.
  std::vector<Key> keys{};
  std::vector<std::string> actors{};
  // An event that names no ability goes with the one that its key was for.
  std::vector<std::string> abilities{};
  // Only for activations, which need whole sources. For the other formats the input leaves events out.
  std::optional<WallTime> since{};
  std::optional<WallTime> until{};
};

// Takes the output a piece at a time.
using ExportSink = std::function<void(std::string_view)>;

// Each throws Error if a source that the filter names is in no match, or if nothing passes.
// The first two write match after match and source after source.
void export_trace(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);
// RFC 4180, with a column for every field of every type. Text that a spreadsheet would take for a formula
// gets a leading apostrophe.
void export_csv(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);
// The same form, with a row for each request to activate an ability. A row passes if its client or its server
// is one of the sources. It throws Error if the filter has types.
void export_activations(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);
// Chrome's JSON trace format, on each match's aligned clock.
void export_perfetto(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);

}  // namespace hindsight::replay
