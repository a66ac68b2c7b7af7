#include "replay/export/export_run.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/match/source_choice.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {

ExportRun::ExportRun(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink)
    : matches_(&matches), filter_(&filter), sink_(&sink) {
  for (const std::string& name : filter.sources) find_sources(matches, name);
}

std::vector<std::size_t> ExportRun::sources_of(const Match& match) const {
  std::vector<std::size_t> places;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    const auto names_it = [&](const std::string& name) {
      return answers_to(match.sources()[source].text(), name);
    };
    const auto& names = filter_->sources;
    if (names.empty() || std::any_of(names.begin(), names.end(), names_it)) places.push_back(source);
  }
  return places;
}

bool ExportRun::admit(const Event& event) {
  if (!filter_allows(filter_->types, type_name(event.body))) return false;
  note_passed();
  return true;
}

bool ExportRun::admit(const SourceWalk& walk, const Event& event) {
  // Past a limit, the key and actor of an event cannot be told, and a filter would drop it in silence.
  if (const SourceStatus& status = walk.model().status();
      !status.past_limit.empty() && !(filter_->keys.empty() && filter_->actors.empty())) {
    throw Error("source {} {}, so it cannot be filtered by key or actor",
                in_quotes(walk.model().name().text()), status.shortfall());
  }
  const auto wanted = [&](KeyId id) { return id && filter_allows(filter_->keys, id.number()); };
  return (filter_->keys.empty() || wanted(walk.key()) || wanted(walk.window_key())) &&
         filter_allows(filter_->actors, walk.actor().text()) && admit(event);
}

void ExportRun::for_each_event(const std::function<void(const Match&, Name, const Event&)>& write) {
  for (std::size_t place = 0; place < matches_->size(); ++place) {
    const auto match = matches_->open(place);
    KeyIds ids(*match);
    for (const std::size_t source : sources_of(*match)) {
      const Name name = match->sources()[source];
      // Without these two filters there is no need to rebuild state.
      if (filter_->keys.empty() && filter_->actors.empty()) {
        const auto cursor = match->read(source);
        while (const Event* event = cursor->next()) {
          if (admit(*event)) write(*match, name, *event);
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
  if (buffer_.size() >= kPieceBytes && admitted_any_) finish();
  return buffer_;
}

void ExportRun::finish(std::string_view item) {
  if (!admitted_any_) throw Error("no {} passes the filters", item);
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
