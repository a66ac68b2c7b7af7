#include "replay/input/unreal/wrapping.hpp"

#include <algorithm>
#include <array>

#include "base/text/keyword.hpp"
#include "replay/input/unreal/engine_line.hpp"
#include "replay/input/unreal/scan.hpp"

namespace hindsight::replay::unreal {
namespace {

using Member = JsonRecord::Member;

// The member that holds what the game printed: `log` or `message`, or else any that holds a line of the
// engine's.
const Member* printed_member(const JsonRecord& record) {
  const std::span<const Member> members = record.members();
  auto found = std::ranges::find_if(
      members, [](const Member& member) { return member.name == "log" || member.name == "message"; });
  if (found == members.end())
    found = std::ranges::find_if(members,
                                 [](const Member& member) { return split_line(member.text).has_value(); });
  return found != members.end() ? &*found : nullptr;
}

std::optional<LineTime> time_in(std::string_view text) {
  const std::optional<LineTime> time = read_clock_time(text);
  return time ? time : read_numeric_time(text);
}

// The member `time`, or else the first that is named like a time and holds a date.
std::optional<LineTime> time_of(const JsonRecord& record) {
  if (const std::optional<LineTime> time = time_in(record.find("time").value_or(""))) return time;
  for (const Member& member : record.members()) {
    if (!has(member.name, "time") && member.name != "ts" && member.name != "date") continue;
    if (const std::optional<LineTime> time = time_in(member.text); time && time->form == LineTime::Form::date)
      return time;
  }
  return std::nullopt;
}

// Whether the word, such as [INFO] or level=debug, tells how the line was printed and not by whom.
bool names_level(std::string_view word) {
  constexpr std::array<std::string_view, 11> kLevels{"trace",       "verbose", "debug", "info",
                                                     "information", "notice",  "warn",  "warning",
                                                     "error",       "stdout",  "stderr"};
  std::string letters = as_keyword(has(word, "=") ? after(word, "=") : word);
  std::erase_if(letters, [](char letter) { return !is_letter(letter) && !is_digit(letter); });
  return std::ranges::find(kLevels, letters) != kLevels.end();
}

}  // namespace

// A code is ESC, [, some digits and punctuation, and a letter.
std::string_view Unwrapper::without_colour(std::string_view line) {
  constexpr std::string_view kCodeStart = "\x1B[";
  if (!has(line, kCodeStart)) return line;
  std::string plain;
  while (!line.empty()) {
    plain += before(line, kCodeStart);
    line = after(line, kCodeStart);
    const auto last = std::ranges::find_if(line, is_letter);
    line = last != line.end() ? std::string_view(last + 1, line.end()) : std::string_view();
  }
  text_ = std::move(plain);
  return text_;
}

// Returns false, and changes nothing, unless the line ends in a JSON object that holds what the game printed.
bool Unwrapper::open_record(UnwrappedLine& line) {
  const std::string_view text = trimmed(line.text);
  if (!text.ends_with('}')) return false;
  std::size_t brace = text.rfind('{', text.find('"'));
  if (brace == std::string_view::npos) return false;
  // A collector's labels may stand in braces of their own before the record.
  if (const auto labels = object_length(text.substr(brace)); labels && brace + *labels < text.size())
    brace = text.find('{', brace + *labels);
  if (brace == std::string_view::npos) return false;
  const std::string_view prefix = text.substr(0, brace);
  // JSON that follows a category is part of the engine's own message.
  if (split_line(prefix) || !record_.parse(text.substr(brace))) return false;
  const Member* const printed = printed_member(record_);
  if (printed == nullptr) return false;

  // An inner time is nearer to the moment of printing than an outer one.
  if (const std::optional<LineTime> time = find_time(prefix)) line.time = time;
  if (const std::optional<LineTime> time = time_of(record_)) line.time = time;
  wrapping_.append(prefix);
  for (const Member& member : record_.members()) {
    if (&member != printed && !has(member.text, " ")) wrapping_.append(" ").append(member.text);
  }
  text_ = printed->text;
  line.text = without_colour(text_);
  line.wrapping = wrapping_;
  return true;
}

UnwrappedLine Unwrapper::unwrap(std::string_view line) {
  // The engine's own JSON, inside a container's, inside a collector's.
  constexpr int kMaxRecords = 3;
  wrapping_.clear();
  UnwrappedLine unwrapped{.text = without_colour(line)};
  for (int opened = 0; opened < kMaxRecords && open_record(unwrapped); ++opened) {
  }
  return unwrapped;
}

std::string writer_named_by(std::string_view wrapping) {
  std::string writer;
  for (; !wrapping.empty(); wrapping = after(wrapping, " ")) {
    const std::string_view word = before(wrapping, " ");
    if (std::ranges::any_of(word, is_letter) && !find_time(word) && !names_level(word))
      writer.append(word).append(" ");
  }
  return writer;
}

}  // namespace hindsight::replay::unreal
