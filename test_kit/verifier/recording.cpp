#include "test_kit/verifier/recording.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/match/span_cursor.hpp"
#include "schemas/events/event_check.hpp"
#include "schemas/events/memory_source.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::test_kit {

// Replay trusts that its events are valid, so this keeps out those that are not.
class Recording::Source final : public EventSink {
 public:
  Source(Names& names, const SourceOptions& options) : kept_(names) {
    std::vector<Name> traits;
    traits.reserve(options.traits.size());
    for (const std::string& trait : options.traits) traits.push_back(names.intern(trait));
    const event::SourceStarted started{.role = options.role, .profile = options.profile, .traits = traits};
    if (const EventCheck check({.body = started}); !check.passed())
      throw Error("source {} cannot start: {}", in_quotes(options.name), check.problem());
    kept_.write(started);
  }

  Name intern(std::string_view text) override { return kept_.intern(text); }

  void set_clock(std::uint64_t frame, double seconds) override {
    time_ = seconds;
    if (std::isfinite(seconds)) kept_.set_clock(frame, seconds);
  }

  void write(const EventBody& body) override {
    if (stopped_) return;
    if (std::holds_alternative<event::SourceStarted>(body) ||
        std::holds_alternative<event::SourceStopped>(body))
      return refuse(body, "the verifier starts and stops its sources itself");
    const EventCheck check({.time = time_, .body = body});
    check.passed() ? kept_.write(body) : refuse(body, check.problem());
  }

  void stop() {
    kept_.write(event::SourceStopped{});
    stopped_ = true;
  }

  const std::vector<Event>& events() const { return kept_.events(); }
  const std::string& refusal() const { return refusal_; }

 private:
  void refuse(const EventBody& body, std::string_view why) {
    if (refusal_.empty())
      refusal_ = fmt::format("{} after #{} was left out: {}", type_name(body), events().size(), why);
  }

  MemorySource kept_;
  double time_ = 0;
  bool stopped_ = false;
  std::string refusal_;
};

Recording::Recording(std::string_view name) : name_(name) {
  if (name.empty()) throw Error("a match needs a name");
}

Recording::~Recording() = default;

EventSink& Recording::add_source(const SourceOptions& options) {
  const Name name = names_.intern(options.name);
  if (!name) throw Error("a source needs a name");
  const auto next = std::ranges::lower_bound(source_names_, name.text(), {}, &Name::text);
  if (next != source_names_.end() && *next == name)
    throw Error("there is already a source named {}", in_quotes(options.name));
  const auto added = sources_.insert(sources_.begin() + (next - source_names_.begin()),
                                     std::make_unique<Source>(names_, options));
  source_names_.insert(next, name);
  return **added;
}

void Recording::stop_sources() {
  for (const auto& source : sources_) source->stop();
}

std::vector<std::string> Recording::refusals() const {
  std::vector<std::string> all;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (!sources_[i]->refusal().empty())
      all.push_back(fmt::format("on {}, {}", source_names_[i].text(), sources_[i]->refusal()));
  }
  return all;
}

std::string Recording::trace() const {
  std::string text;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    for (const Event& event : sources_[i]->events())
      append_trace_line(text, name_, source_names_[i].text(), event);
  }
  return text;
}

std::unique_ptr<replay::EventCursor> Recording::read_from(std::size_t source, Seq from) const {
  const std::vector<Event>& events = sources_[source]->events();
  return std::make_unique<replay::SpanCursor>(
      std::span(std::ranges::lower_bound(events, from, {}, &Event::seq), events.end()));
}

}  // namespace hindsight::test_kit
