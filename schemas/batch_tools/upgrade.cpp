#include "schemas/batch_tools/upgrade.hpp"

#include "base/error/error.hpp"
#include "base/text/keyword.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight {
namespace {

bool holds_what_is_now_known(const Event& event) {
  if (const auto* unknown = std::get_if<event::Unknown>(&event.body)) {
    return find_event_type(as_keyword(unknown->type.text())).has_value();
  }
  bool found = false;
  for_each_field(event.body, [&](const Field& field, const auto&) {
    if (!field.added) return;
    for (const Extra& extra : event.extra)
      found |= extra.modifier == 0 && as_keyword(extra.name.text()) == field.name;
  });
  return found;
}

}  // namespace

void EventUpgrader::upgrade_unknown_parts(Event& event) {
  if (!holds_what_is_now_known(event)) return;
  if (!parser_) parser_ = std::make_unique<TraceParser>(*names_);
  line_.clear();
  append_trace_line(line_, "match", "source", event);
  const std::size_t size = line_.size();
  line_.append(TraceParser::kPadding, ' ');
  try {
    const Event& known = parser_->parse(std::string_view(line_).substr(0, size)).event;
    event.body = known.body;
    event.extra = known.extra;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it stays unknown, which a verdict reports.
  }
}

}  // namespace hindsight
