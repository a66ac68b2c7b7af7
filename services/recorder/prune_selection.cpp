#include "services/recorder/prune_selection.hpp"

#include <algorithm>
#include <set>

#include "replay/match/match.hpp"
#include "storage/log/source_scan.hpp"
#include "storage/upkeep/idle_matches.hpp"

namespace hindsight::recorder {
namespace {

std::set<std::string> selected_matches(const storage::LogView& log, const PruneSelection& selection) {
  std::set<std::string> named(selection.matches.begin(), selection.matches.end());
  if (!selection.idle_since) {
    if (!named.empty()) return named;
    const std::vector<std::string> all = log.matches();
    return {all.begin(), all.end()};
  }
  std::set<std::string> idle;
  for (const storage::IdleMatch& match : storage::matches_idle_since(log, *selection.idle_since)) {
    if (named.empty() || named.contains(match.name)) idle.insert(match.name);
  }
  return idle;
}

// Whether the source has an event from `seq` on, the first of which is a Body that passes the test.
template <class Body, class Test>
bool next_event_is(const storage::LogView& log, storage::SourceId source, Seq seq, Test test) {
  Names names;
  storage::SourceScan scan(log, source, names, seq);
  const Event* event = scan.next_batch() ? scan.next() : nullptr;
  const Body* body = event != nullptr ? std::get_if<Body>(&event->body) : nullptr;
  return body != nullptr && test(*body);
}

bool is_named(const storage::StoredSource& source, const PruneSelection& selection) {
  const auto names_it = [&](const std::string& name) { return replay::answers_to(source.name, name); };
  return selection.sources.empty() || std::ranges::any_of(selection.sources, names_it);
}

bool is_selected(const storage::LogView& log, const storage::StoredSource& source,
                 const PruneSelection& selection) {
  if (!is_named(source, selection)) return false;
  const auto has_labels = [&](const event::SourceStarted& started) {
    return std::ranges::all_of(selection.labels, [&](const auto& wanted) {
      return std::ranges::any_of(started.labels, [&](const Label& label) {
        return label.name.text() == wanted.first && label.value.text() == wanted.second;
      });
    });
  };
  return selection.labels.empty() || next_event_is<event::SourceStarted>(log, source.id, 1, has_labels);
}

}  // namespace

std::vector<SelectedSource> select_sources(const storage::LogView& log, const PruneSelection& selection) {
  std::vector<SelectedSource> selected;
  for (const std::string& match : selected_matches(log, selection)) {
    for (const storage::StoredSource& source : log.sources(match)) {
      if (!is_selected(log, source, selection)) continue;
      SelectedSource& taken = selected.emplace_back(SelectedSource{match, source.name, source.id});
      for (const storage::SeqRange seqs : log.readable_ranges(source.id)) taken.events += seqs.events();
      taken.has_stopped = next_event_is<event::SourceStopped>(log, source.id, log.last_seq(source.id),
                                                              [](const auto&) { return true; });
    }
  }
  return selected;
}

std::vector<SelectedSource> sources_with_pruned_labels(const storage::LogView& log,
                                                       const PruneSelection& selection) {
  std::vector<SelectedSource> found;
  if (selection.labels.empty()) return found;
  for (const std::string& match : selected_matches(log, selection)) {
    for (const storage::StoredSource& source : log.sources(match)) {
      if (!is_named(source, selection)) continue;
      storage::BatchScan scan = log.batches(source.id);
      const storage::StoredBatch* first = scan.next();
      if (first == nullptr || !first->is_pruned) continue;
      SelectedSource& taken = found.emplace_back(SelectedSource{match, source.name, source.id});
      for (const storage::SeqRange seqs : log.readable_ranges(source.id)) taken.events += seqs.events();
    }
  }
  return found;
}

}  // namespace hindsight::recorder
