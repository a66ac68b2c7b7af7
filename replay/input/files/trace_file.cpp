#include "replay/input/files/trace_file.hpp"

#include <algorithm>
#include <set>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "replay/input/files/json_record.hpp"
#include "replay/input/files/unusable_file.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight::replay {
namespace {

// A crash can leave NULs at the end of a file, and old Windows tools a Ctrl-Z.
constexpr std::string_view kBlank("\0\x1A \t\r\n", 6);

// Tells a trace whose first event is bad from a report, a package's manifest or a page that quotes a trace.
bool is_meant_as_trace(std::string_view name, std::string_view start) {
  const std::string text = as_keyword(start);
  if (text.find("\"source\"") == std::string::npos || text.find("\"type\"") == std::string::npos)
    return false;
  if (name.find(".jsonl") != std::string_view::npos || name.find(".ndjson") != std::string_view::npos)
    return true;
  const std::string_view first = start.substr(std::min(start.find('{'), start.size()));
  JsonRecord record;
  return (start.starts_with('{') || start.starts_with('[')) &&
         record.parse(first.substr(0, object_length(first).value_or(0))) && record.find("source") &&
         record.find("type");
}

class TraceStager {
 public:
  TraceStager(TextReader& text, Staging& staging, const InputOptions& options)
      : text_(&text), staging_(&staging), options_(&options), parser_(staging.names()) {}

  void stage() {
    const std::string_view start = trimmed(text_->window());
    is_meant_as_trace_ = is_meant_as_trace(text_->name(), start);
    if (ignores_line_ends(start)) {
      stage_objects();
    } else {
      stage_lines();
    }
    if (events_ == 0) throw NothingToCheck("{} holds no events", text_->name());
  }

 private:
  void stage_lines() {
    while (const std::optional<std::string_view> line = text_->next_line()) {
      const std::size_t last = line->ends_with('}') ? line->size() - 1 : line->find_last_not_of(kBlank);
      if (last == std::string_view::npos) continue;
      line_ = text_->line_number();
      try {
        stage_event(line->substr(0, last + 1));
      } catch (const Error& error) {
        const bool unfinished = trimmed(*line).starts_with('{') && !object_length(trimmed(*line));
        if (!unfinished || skip(kBlank)) refuse(error.what());
        return warn_cut_off();
      }
    }
  }

  void stage_objects() {
    while (skip(kBetweenObjects)) {
      line_ = lines_skipped_ + 1;
      if (!text_->window().starts_with('{')) refuse("it is not a JSON object: " + in_quotes(text_->window()));
      std::optional<std::size_t> length = object_length(text_->window());
      while (!length && text_->window().size() <= limits::kMaxLineBytes && text_->read_more()) {
        length = object_length(text_->window());
      }
      if (length.value_or(text_->window().size()) > limits::kMaxLineBytes)
        refuse("the event is longer than the limit of 1 MiB");
      if (!length) return warn_cut_off();
      try {
        stage_event(text_->window().substr(0, *length));
      } catch (const Error& error) {
        refuse(error.what());
      }
      consume(*length);
    }
  }

  // Skips any of these characters. Returns false if the file ends before another.
  bool skip(std::string_view any_of) {
    do {
      consume(std::min(text_->window().find_first_not_of(any_of), text_->window().size()));
    } while (text_->window().empty() && text_->read_more());
    return !text_->window().empty();
  }

  void consume(std::size_t bytes) {
    lines_skipped_ += std::ranges::count(text_->window().substr(0, bytes), '\n');
    text_->consume(bytes);
  }

  void stage_event(std::string_view json) {
    TraceLine& line = parser_.parse(json);
    Staging::Source& source = staging_->source(line.match, line.source);
    Event& event = line.event;
    // A source goes on from an earlier file, unless this one starts it again: then one file is a copy of the
    // other.
    if (!source.has_events && std::holds_alternative<event::SourceStarted>(event.body)) {
      event.seq = line.seq.value_or(1);
      event.frame = line.frame.value_or(0);
      event.time = line.time.value_or(0);
    } else {
      if (!source.has_events && !line.seq) warn_if_joined(source);
      event.seq = line.seq.value_or(source.seq + 1);
      event.frame = line.frame.value_or(source.frame);
      event.time = line.time.value_or(source.time);
    }
    if (event.seq > limits::kMaxSeq) throw Error("field \"seq\" would pass {}", limits::kMaxSeq);
    if (std::holds_alternative<event::Unknown>(event.body)) {
      warn_unknown("type", type_name(event.body));
    } else {
      for (const Extra& field : event.extra) warn_unknown("field", field.name.text());
    }
    staging_->add(source, event, line_,
                  {line.seq.has_value(), line.frame.has_value(), line.time.has_value()});
    ++events_;
  }

  // With no seq and no start, nothing tells the next part of a run from another run.
  void warn_if_joined(const Staging::Source& source) {
    const std::string* earlier = staging_->earlier_file_with(source.match, source.name);
    if (earlier == nullptr || std::exchange(warned_of_joining_, true)) return;
    options_->warn(
        fmt::format("{}:{}: source {} of match {} is read as going on from {}; if this is another run, "
                    "give it its own \"match\"",
                    text_->name(), line_, in_quotes(source.name), in_quotes(source.match), *earlier));
  }

  void warn_unknown(std::string_view kind, std::string_view name) {
    constexpr std::size_t kMostNamed = 100;
    if (named_.size() == kMostNamed || !named_.emplace(kind, name).second) return;
    options_->warn(fmt::format("{}:{}: unknown {} {} is kept, but not checked{}", text_->name(), line_, kind,
                               in_quotes(name),
                               named_.size() == kMostNamed ? "; further ones will not be named" : ""));
  }

  void warn_cut_off() const {
    if (events_ == 0) refuse("the only event is cut off");
    options_->warn(fmt::format("{}:{}: the last line was cut off, and is left out", text_->name(), line_));
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    if (events_ == 0 && !is_meant_as_trace_) throw UnrelatedFile("{}:{}: {}", text_->name(), line_, problem);
    throw Error("{}:{}: {}", text_->name(), line_, problem);
  }

  TextReader* text_;
  Staging* staging_;
  const InputOptions* options_;
  TraceParser parser_;
  std::uint64_t line_ = 0;
  std::uint64_t lines_skipped_ = 0;
  std::uint64_t events_ = 0;
  bool is_meant_as_trace_ = false;
  bool warned_of_joining_ = false;
  std::set<std::pair<std::string_view, std::string_view>> named_;
};

}  // namespace

void stage_trace(TextReader& text, Staging& staging, const InputOptions& options) {
  TraceStager(text, staging, options).stage();
}

}  // namespace hindsight::replay
