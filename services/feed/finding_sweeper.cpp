#include "services/feed/finding_sweeper.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "storage/tail/prunings.hpp"

namespace hindsight::feed {
namespace {

// A finding's JSON has a `source` for itself and for each event that it cites, and may have a `client`.
bool speaks_of(std::string_view finding_json, std::string_view source) {
  return std::ranges::any_of(std::array{"source", "client"}, [&](std::string_view name) {
    std::string field;
    JsonWriter(field).field(name, source);
    return finding_json.find(field) != std::string_view::npos;
  });
}

// Adds the findings that the pruning takes with it, each with its match.
void add_swept_by(const storage::Pruning& pruning, FeedStore& store,
                  std::map<std::uint64_t, std::string>& swept) {
  std::map<std::string_view, std::vector<std::string_view>> sources_by_match;
  for (const storage::PrunedEvents& events : pruning.events)
    sources_by_match[events.match].emplace_back(events.source);
  for (const auto& [match, sources] : sources_by_match) {
    for (const std::uint64_t number : store.findings_of(match)) {
      const std::string stored = store.message(number);
      const Message message = decode_message(stored).message;
      const auto is_in_it = [&](std::string_view source) { return speaks_of(message.finding.json, source); };
      // One that is blank already may still have its text in a file, after a crash.
      if (message.kind == Message::Kind::pruned ||
          (message.position < to_number(pruning.position) && std::ranges::any_of(sources, is_in_it))) {
        swept.emplace(number, match);
      }
    }
  }
}

}  // namespace

// The log may have been put back from a backup.
storage::Position FindingSweeper::stored_start() {
  const storage::Mark mark = store_->swept();
  return history_->has(mark) ? mark.end : storage::Position{};
}

bool FindingSweeper::work(storage::Position end) {
  constexpr std::uint64_t kPositionsBetweenSaves = 1U << 16U;
  if (!next_) next_ = saved_ = stored_start();
  const auto began = std::chrono::steady_clock::now();
  if (*next_ >= end || began < work_at_) return false;
  if (store_->count() == 0) {
    next_ = end;
    return false;
  }
  const storage::Prunings prunings = storage::read_prunings(*history_, *next_, end);
  std::map<std::uint64_t, std::string> swept;
  for (const storage::Pruning& pruning : prunings.found) add_swept_by(pruning, *store_, swept);
  if (!prunings.found.empty() || prunings.end - saved_ >= kPositionsBetweenSaves) {
    store_->remove_findings(swept, history_->mark_at(prunings.end));
    saved_ = prunings.end;
  }
  next_ = prunings.end;
  if (prunings.end != end) return true;
  // Retention prunes all the time, and each sweep rewrites more than it removes. So sweeps get a tenth of it.
  const auto ended = std::chrono::steady_clock::now();
  if (!prunings.found.empty()) work_at_ = ended + 10 * (ended - began);
  return false;
}

}  // namespace hindsight::feed
