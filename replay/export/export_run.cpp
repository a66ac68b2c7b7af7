#include "replay/export/export_run.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "replay/explain/key_list.hpp"
#include "replay/export/event_filter.hpp"
#include "replay/match/source_choice.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {

ExportRun::ExportRun(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink)
    : matches_(&matches), filter_(&filter), sink_(&sink) {
  for (const std::string& name : filter.sources) find_sources(matches, name);
}

std::vector<std::size_t> ExportRun::sources_of(const Match& match) {
  std::vector<std::size_t> places;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    const auto names_it = [&](const std::string& name) {
      return answers_to(match.sources()[source].text(), name);
    };
    const auto& names = filter_->sources;
    if (names.empty() || std::any_of(names.begin(), names.end(), names_it)) places.push_back(source);
  }
  abilities_.clear();
  if (filter_->abilities.empty()) return places;
  // A key's first events come before the request that says what it is for.
  for (const std::size_t source : places) {
    for (const KeyEntry& key : list_keys(match, source).entries)
      abilities_[match.sources()[source]][key.id][key.seq] = key.ability;
  }
  return places;
}

Name ExportRun::ability_of_key(const SourceWalk& walk, const Event& event) const {
  const auto* keys = find_in(abilities_, walk.model().name());
  const auto* issues = keys != nullptr ? find_in(*keys, walk.key()) : nullptr;
  if (issues == nullptr) return {};
  const auto later = issues->upper_bound(event.seq);
  return later != issues->begin() ? std::prev(later)->second : Name();
}

bool ExportRun::admit(const SourceWalk& walk, const Event& event) {
  if (!passes(*filter_, walk, event, ability_of_key(walk, event))) return false;
  note_passed();
  return true;
}

void ExportRun::for_each_event(const std::function<void(const Match&, Name, const Event&)>& write) {
  for (std::size_t place = 0; place < matches_->size(); ++place) {
    const auto match = matches_->open(place);
    KeyIds ids(*match);
    for (const std::size_t source : sources_of(*match)) {
      const Name name = match->sources()[source];
      if (!needs_replay(*filter_)) {
        const auto cursor = match->read(source);
        while (const Event* event = cursor->next()) {
          if (!passes(*filter_, *event)) continue;
          note_passed();
          write(*match, name, *event);
        }
      } else {
        SourceWalk walk(ids, source);
        while (const Event* event = walk.next()) {
          if (admit(walk, *event)) write(*match, name, *event);
        }
      }
    }
  }
}

std::string& ExportRun::out() {
  constexpr std::size_t kPieceBytes = 64 << 10;
  if (buffer_.size() >= kPieceBytes && has_any_passed_) finish();
  return buffer_;
}

void ExportRun::finish(std::string_view item) {
  if (!has_any_passed_) throw Error("no {} passes the filters", item);
  (*sink_)(buffer_);
  buffer_.clear();
}

void export_trace(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink) {
  ExportRun run(matches, filter, sink);
  run.for_each_event([&](const Match& match, Name source, const Event& event) {
    append_trace_line(run.out(), match.name(), source.text(), event);
  });
  run.finish();
}

}  // namespace hindsight::replay
