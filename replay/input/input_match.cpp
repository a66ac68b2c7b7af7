#include "replay/input/input_match.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/input/parts/seq_merge.hpp"
#include "replay/match/wall_time.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {
namespace {

class MergedParts final : public EventCursor {
 public:
  MergedParts(Name source, std::vector<std::unique_ptr<EventCursor>> parts)
      : source_(source), merge_(std::move(parts)) {}

  const Event* next() override {
    return merge_.next(
        [this](const EventCursor&, const Event& first, const EventCursor&, const Event& second) {
          if (same_event(first, second)) return;
          throw Error("two inputs hold different events as #{} of source {}", first.seq,
                      in_quotes(source_.text()));
        });
  }

 private:
  Name source_;
  SeqMerge<EventCursor> merge_;
};

class FilteredCursor final : public EventCursor {
 public:
  FilteredCursor(std::unique_ptr<EventCursor> all, std::function<bool(const Event&)> keep)
      : all_(std::move(all)), keep_(std::move(keep)) {}

  const Event* next() override {
    const Event* event = all_->next();
    while (event != nullptr && !keep_(*event)) event = all_->next();
    return event;
  }

 private:
  std::unique_ptr<EventCursor> all_;
  std::function<bool(const Event&)> keep_;
};

// Adds labels to the source's start.
class LabellingCursor final : public EventCursor {
 public:
  LabellingCursor(std::unique_ptr<EventCursor> all, const AddedLabels& added, Names& names)
      : all_(std::move(all)), added_(&added), names_(&names) {}

  const Event* next() override {
    const Event* event = all_->next();
    if (event == nullptr || !std::holds_alternative<event::SourceStarted>(event->body)) return event;
    start_ = *event;
    auto& started = std::get<event::SourceStarted>(start_.body);
    labels_ = with_added(started.labels, *added_, *names_);
    started.labels = labels_;
    return &start_;
  }

 private:
  std::unique_ptr<EventCursor> all_;
  const AddedLabels* added_;
  Names* names_;
  Event start_;
  std::vector<Label> labels_;
};

}  // namespace

WallTime wall_time_of(const Event& event, WallTime origin) { return origin + bounded_duration(event.time); }

InputMatch::InputMatch(const std::string& name, std::span<const std::unique_ptr<Input>> inputs,
                       const InputOptions& options, std::function<void(std::uint64_t)> on_read)
    : name_(options.as_match.empty() ? name : options.as_match),
      stored_name_(name),
      inputs_(inputs),
      options_(&options),
      on_read_(std::move(on_read)) {
  std::map<std::string, std::vector<std::unique_ptr<SourcePart>>> by_name;
  for (const auto& input : inputs) {
    for (auto& part : input->sources(name)) by_name[part->name()].push_back(std::move(part));
  }
  for (auto& [source, parts] : by_name) {
    sources_.push_back(names_.intern(source));
    parts_.push_back(std::move(parts));
  }
}

std::unique_ptr<EventCursor> InputMatch::read_all(std::size_t source, Seq from) const {
  std::vector<std::unique_ptr<EventCursor>> parts;
  for (const auto& part : parts_[source]) parts.push_back(part->read(names_, from));
  if (parts.size() == 1) return std::move(parts.front());
  return std::make_unique<MergedParts>(sources_[source], std::move(parts));
}

std::unique_ptr<EventCursor> InputMatch::read_from(std::size_t source, Seq from) const {
  std::unique_ptr<EventCursor> cursor = read_all(source, from);
  if (!options_->added_labels.empty())
    cursor = std::make_unique<LabellingCursor>(std::move(cursor), options_->added_labels, names_);
  if (on_read_) {
    cursor = std::make_unique<FilteredCursor>(std::move(cursor), [this](const Event& event) {
      constexpr Seq kEventsPerReport = 256;
      if (event.seq % kEventsPerReport == 0) on_read_(kEventsPerReport);
      return true;
    });
  }
  const Selection& selection = options_->selection;
  if (!options_->clip_to_times || !(selection.since || selection.until)) return cursor;
  return std::make_unique<FilteredCursor>(
      std::move(cursor), [&selection, origin = clock_origin(source)](const Event& event) {
        const WallTime time = wall_time_of(event, origin.value_or(WallTime()));
        return origin && time >= selection.since.value_or(time) && time <= selection.until.value_or(time);
      });
}

std::string InputMatch::identity(std::size_t source) const {
  return parts_[source].size() == 1 && !options_->clip_to_times ? parts_[source].front()->identity()
                                                                : std::string();
}

// Another input may still have what one has lost.
std::vector<std::string> InputMatch::pruned_sources() const {
  std::set<std::string, std::less<>> pruned;
  for (const auto& input : inputs_) {
    for (std::string& source : input->pruned_sources(stored_name_)) pruned.insert(std::move(source));
  }
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    const auto listed = pruned.find(sources_[source].text());
    if (listed == pruned.end()) continue;
    const auto cursor = read_all(source, 1);
    const Event* first = cursor->next();
    if (first != nullptr && first->seq == 1) pruned.erase(listed);
  }
  return {pruned.begin(), pruned.end()};
}

Seq InputMatch::last_seq(std::size_t source) const {
  Seq last = 0;
  for (const auto& part : parts_[source]) last = std::max(last, part->last_seq());
  return last;
}

std::optional<WallTime> InputMatch::clock_origin(std::size_t source) const {
  const auto cursor = read_all(source, 1);
  const Event* first = cursor->next();
  if (first == nullptr) return std::nullopt;
  const auto* started = std::get_if<event::SourceStarted>(&first->body);
  std::optional<WallTime> start =
      start_time(*this, source, started != nullptr ? parse_timestamp(started->wall_time) : std::nullopt);
  if (start) *start -= bounded_duration(first->time);
  return start;
}

bool InputMatch::has_label(const std::string& name, const std::string& value) const {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    const auto cursor = read_all(source, 1);
    const Event* first = cursor->next();
    const auto* started = first != nullptr ? std::get_if<event::SourceStarted>(&first->body) : nullptr;
    const auto is_wanted = [&](const Label& label) {
      return label.name.text() == name && label.value.text() == value;
    };
    if (started != nullptr && std::ranges::any_of(started->labels, is_wanted)) return true;
  }
  return false;
}

bool InputMatch::was_played_between_times() const {
  const Selection& selection = options_->selection;
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    const std::optional<WallTime> origin = clock_origin(source);
    if (!origin) continue;
    const auto time_at = [&](Seq seq) {
      const auto cursor = read_all(source, seq);
      const Event* event = cursor->next();
      return event != nullptr ? wall_time_of(*event, *origin) : WallTime::max();
    };
    if ((!selection.until || time_at(1) <= *selection.until) &&
        (!selection.since || time_at(last_seq(source)) >= *selection.since)) {
      return true;
    }
  }
  return false;
}

bool InputMatch::is_selected() const {
  const Selection& selection = options_->selection;
  return std::ranges::all_of(selection.labels,
                             [this](const auto& label) { return has_label(label.first, label.second); }) &&
         (!(selection.since || selection.until) || was_played_between_times());
}

}  // namespace hindsight::replay
