#include "replay/input/input_file.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text/keyword.hpp"
#include "replay/input/files/json_record.hpp"
#include "replay/input/files/publisher_file.hpp"
#include "replay/input/files/trace_file.hpp"
#include "replay/input/files/unusable_file.hpp"
#include "replay/input/unreal/engine_line.hpp"
#include "replay/input/unreal/unreal_log.hpp"
#include "replay/input/unreal/wrapping.hpp"
#include "schemas/batch/batch_file.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {
namespace {

// Whether the text opens a JSON object or a list of them. A launcher's tag may also start with a bracket.
bool opens_json(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[')) text = trimmed(text.substr(1));
  return text.empty() || text.starts_with(']') || text.starts_with('{');
}

bool has_message(const JsonRecord& record) { return record.find("log") || record.find("message"); }

bool is_event(const JsonRecord& record) {
  const std::optional<std::string_view> type = record.find("type");
  return type && (find_event_type(as_keyword(*type)) || (record.find("source") && !has_message(record)));
}

bool is_collected(const JsonRecord& record) {
  return has_message(record) && !record.find("type") && !record.find("source");
}

// Whether the text is a collector's records, in an array or spread over many lines.
bool holds_collected_objects(std::string_view start) {
  if (!ignores_line_ends(trimmed(start))) return false;
  bool has_collected_records = false;
  JsonRecord record;
  unreal::Unwrapper unwrapper;
  for (std::string_view rest = start;;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(kBetweenObjects), rest.size()));
    const std::string_view object = rest.substr(0, object_length(rest).value_or(0));
    if (!record.parse(object)) return has_collected_records;
    if (is_event(record)) return false;
    if (unreal::split_line(unwrapper.unwrap(object).text)) return true;
    has_collected_records = has_collected_records || is_collected(record);
    rest.remove_prefix(object.size());
  }
}

// Whether the line starts with a tag in braces or brackets, such as {app="game"}, and goes on after it.
bool starts_with_tag(std::string_view line) {
  if (!line.starts_with('{') && !line.starts_with('[')) return false;
  const std::string_view rest = trimmed(line.substr(object_length(line).value_or(line.size())));
  return !rest.empty() && !rest.starts_with(',') && !rest.starts_with(']');
}

// The first line that is clearly an event, or clearly the engine's, decides.
bool is_trace(std::string_view start) {
  const bool starts_as_json = opens_json(start);
  bool has_collected_records = false;
  JsonRecord record;
  unreal::Unwrapper unwrapper;
  for (std::string_view rest = start; !rest.empty();) {
    const std::string_view line = trimmed(rest.substr(0, rest.find_first_of("\r\n")));
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size() - 1) + 1);
    if (record.parse(line)) {
      if (is_event(record)) return true;
      has_collected_records = has_collected_records || is_collected(record);
    } else if (starts_as_json && line.find('"') != std::string_view::npos && !starts_with_tag(line)) {
      continue;  // It is a piece of an event, whose text may quote the engine.
    }
    if (unreal::split_line(unwrapper.unwrap(line).text)) return false;
  }
  if (starts_as_json) return !has_collected_records;
  // A trace with a stray first line is refused by the number of that line.
  return start.find("\n{\"") != std::string_view::npos && start.find("\"source\"") != std::string_view::npos;
}

}  // namespace

void stage_file(const UnpackedFile& file, bool was_found, Staging& staging, const InputOptions& options) {
  TextReader text(file);
  const std::string_view start = text.window();
  if (batch_file::is_start_of_one(start)) {
    staging.begin_file(file.name, was_found);
    return stage_publisher_file(text, staging, options);
  }
  const LogLayout layout = holds_collected_objects(start) ? LogLayout::objects : LogLayout::lines;
  if (layout == LogLayout::lines && is_trace(start)) {
    staging.begin_file(file.name, was_found);
    return stage_trace(text, staging, options);
  }
  // A log may hold NULs too, such as after a crash.
  if (start.substr(0, 256).find('\0') != std::string_view::npos && !unreal::split_line(start))
    throw UnrelatedFile("{} is a binary file, not a trace or an Unreal log", file.name);
  // Unreal gives every log of a game the same name, so that name is no claim that two belong together.
  staging.begin_file(file.name, true);
  const std::filesystem::path path(file.name);
  stage_unreal_log(text, layout, (file.was_compressed ? path.stem() : path).stem().string(), staging,
                   options);
}

}  // namespace hindsight::replay
