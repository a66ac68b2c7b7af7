#include "services/sender/line_batcher.hpp"

#include <simdjson.h>

#include <algorithm>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/event_check.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight {
namespace {

// The match and source of a line that is valid JSON, though not a valid event. Anything else may be pieces of
// several lines, so no name in it can be trusted.
std::optional<std::pair<std::string, std::string>> owner_of(std::string_view line) {
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  std::string_view source;
  std::string_view match = "default";
  if (parser.parse(simdjson::padded_string(line)).get(object) != simdjson::SUCCESS ||
      object.at_key_case_insensitive("source").get(source) != simdjson::SUCCESS || source.empty()) {
    return std::nullopt;
  }
  const simdjson::error_code found = object.at_key_case_insensitive("match").get(match);
  if (found != simdjson::SUCCESS && found != simdjson::NO_SUCH_FIELD) return std::nullopt;
  return std::pair(std::string(match), std::string(source));
}

}  // namespace

LineBatcher::LineBatcher(MatchChoice matches, BatchEncoder::Output output, Warn warn)
    : matches_(std::move(matches)),
      output_(std::move(output)),
      warn_(std::move(warn)),
      parser_(std::in_place, names_) {}

bool LineBatcher::is_chosen(std::string_view match) const {
  return matches_.only.empty() || std::ranges::find(matches_.only, match) != matches_.only.end();
}

void LineBatcher::add(std::string_view padded_line) {
  // Names that never repeat, such as the ids of rows, must not pile up.
  if (names_.size() > limits::kMaxBatchNames) {
    seal();
    names_ = Names();
    parser_.emplace(names_);
  }
  TraceLine& line = parser_->parse(padded_line);
  if (!is_chosen(line.match)) return;
  const SourceName name(line.match, line.source);
  if (renamed_match_ && *renamed_match_ != name.first) {
    throw Error("it is of match {}, and --as-match has gone to {}; choose one with --match",
                in_quotes(name.first), in_quotes(*renamed_match_));
  }
  const auto known = sources_.find(name);
  const Source before = known != sources_.end() ? known->second : Source();
  std::vector<Label> labels;
  if (!matches_.added_labels.empty()) {
    if (auto* started = std::get_if<event::SourceStarted>(&line.event.body)) {
      labels = with_added(started->labels, matches_.added_labels, names_);
      started->labels = labels;
      if (const EventCheck check(line.event); !check.passed())
        throw Error("with the added labels, {}", check.problem());
    } else if (before.seq == 0) {
      warn_(fmt::format("{} has no source_started, so it cannot be given a label", in_quotes(name.second)));
    }
  }
  const Source& source = sources_[name] = advanced(before, line);
  if (!matches_.store_as.empty()) renamed_match_ = name.first;
  if (source.run != before.run) {
    has_restarts_ = true;
    warn_(fmt::format("{} starts again, and is stored as {}", in_quotes(name.second),
                      in_quotes(stored_name(name))));
  }
  Event& event = line.event;
  event.seq = source.seq;
  event.frame = source.frame;
  event.time = source.time;
  if (has_restarts_) name_current_runs(name.first, event.body);
  warn_of_unknown(event);
  encode(name, event, before.seq);
}

LineBatcher::Source LineBatcher::advanced(Source source, const TraceLine& line) {
  const bool starts_again = std::holds_alternative<event::SourceStarted>(line.event.body) &&
                            source.seq != 0 && (!line.seq || (line.seq == 1 && source.may_restart));
  if (starts_again) source = {.run = source.run + 1};
  source.seq = line.seq.value_or(source.seq + source.lost_lines + 1);
  if (source.seq > limits::kMaxSeq) throw Error("field \"seq\" would pass {}", limits::kMaxSeq);
  source.frame = line.frame.value_or(source.frame);
  source.time = line.time.value_or(source.time);
  source.lost_lines = 0;
  source.has_stopped = std::holds_alternative<event::SourceStopped>(line.event.body);
  source.may_restart = source.has_stopped;
  return source;
}

std::string LineBatcher::stored_name(const SourceName& name) const {
  const auto source = sources_.find(name);
  if (source == sources_.end() || source->second.run == 1) return name.second;
  const std::string suffix = fmt::format("~{}", source->second.run);
  return repair_utf8(name.second, limits::kMaxNameBytes - suffix.size()) + suffix;
}

// A server goes on calling a client "alice" after she has become "alice~2".
void LineBatcher::name_current_runs(const std::string& match, EventBody& body) {
  const auto rename = [&](Name& source) {
    source = names_.intern(stored_name({match, std::string(source.text())}));
  };
  std::visit(
      [&](auto& event) {
        if constexpr (requires { event.client; }) rename(event.client);
        if constexpr (requires { event.owner; }) rename(event.owner);
      },
      body);
}

void LineBatcher::warn_of_unknown(const Event& event) {
  constexpr std::size_t kMostNamed = 100;
  const auto warn_once = [this](std::string_view kind, std::string_view name) {
    if (unknown_.size() == kMostNamed) return;
    const auto [warning, is_new] =
        unknown_.insert(fmt::format("unknown {} {} is kept, but not checked", kind, in_quotes(name)));
    if (is_new) warn_(*warning);
  };
  if (std::holds_alternative<event::Unknown>(event.body)) return warn_once("type", type_name(event.body));
  for (const Extra& field : event.extra) warn_once("field", field.name.text());
}

void LineBatcher::encode(const SourceName& name, const Event& event, Seq previous_seq) {
  auto [batch, is_new] = open_batches_.try_emplace(name, output_);
  // A batch's seqs rise, so a line that is late or repeated, or begins a new run, needs a batch of its own.
  if (is_new || event.seq <= previous_seq) {
    batch->second.start(matches_.store_as.empty() ? name.first : matches_.store_as, stored_name(name),
                        std::min(previous_seq, event.seq - 1));
  }
  batch->second.add(event);
}

void LineBatcher::leave_gap(std::string_view bad_line) {
  if (const std::optional<SourceName> owner = owner_of(bad_line)) {
    if (is_chosen(owner->first)) ++sources_[*owner].lost_lines;
    return;
  }
  for (auto& [name, source] : sources_) source.lost_lines += source.has_stopped ? 0 : 1;
}

void LineBatcher::expect_restarts() {
  for (auto& [name, source] : sources_) source.may_restart = true;
}

void LineBatcher::seal() {
  for (auto& [name, batch] : open_batches_) batch.seal();
  open_batches_.clear();
}

}  // namespace hindsight
