#include "services/relay/message_lines.hpp"

#include <fmt/format.h>

#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::relay {

std::string let_go_warning(std::string_view match, std::string_view source, Seq last_checked) {
  return fmt::format("{} in match {} went silent after #{}, and was let go of", in_quotes(source),
                     in_quotes(match), last_checked);
}

MessageLines::MessageLines(bool positions, const std::string& recorder,
                           std::function<void(std::string_view)> warn)
    : positions_(positions), warn_(std::move(warn)) {
  if (!recorder.empty()) JsonWriter(recorder_field_ = ",").field("recorder", recorder);
}

void MessageLines::add(const Message& message) {
  if (message.kind == Message::Kind::pruned) {
    if (pruned_batches_++ == 0) first_pruned_ = message.position;
    last_pruned_ = message.position;
  } else if (message.kind == Message::Kind::let_go) {
    warn_(message.reason.empty() ? let_go_warning(message.match, message.source, message.last_seq)
                                 : fmt::format("{} is not checked after #{}: {}", in_quotes(message.source),
                                               message.last_seq, message.reason));
  } else if (message.kind == Message::Kind::finding) {
    lines_.append(message.finding.json) += '\n';
    end_line(message);
  }
  for (const Event& event : message.events) {
    append_trace_line(lines_, message.match, message.source, event);
    end_line(message);
  }
}

void MessageLines::end_line(const Message& message) {
  if (positions_)
    lines_.insert(lines_.size() - 2, fmt::format(",\"position\":{}{}", message.position, recorder_field_));
}

void MessageLines::warn_of_pruned() {
  if (const std::uint64_t batches = std::exchange(pruned_batches_, 0); batches != 0) {
    warn_(fmt::format("{} of the batches at positions {} to {} {} pruned", batches, first_pruned_,
                      last_pruned_, batches == 1 ? "was" : "were"));
  }
}

}  // namespace hindsight::relay
