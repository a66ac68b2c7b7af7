#include "replay/input/unreal/engine_line.hpp"

#include <algorithm>

#include "base/text/keyword.hpp"
#include "replay/input/unreal/scan.hpp"

namespace hindsight::replay::unreal {
namespace {

// How far into a line a category is looked for, and how many are weighed. They bound the work on a long line.
constexpr std::size_t kMaxWrappingBytes = 4096;
constexpr int kMaxCategories = 4;

bool is_word_letter(char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; }

// The category that ends at this colon, if one does. The editor's own, PIE, lacks the usual "Log".
std::string_view category_before(std::string_view text, std::size_t colon) {
  if (text.substr(colon).starts_with("::")) return {};  // That is a name in C++.
  std::size_t start = colon;
  while (start > 0 && is_word_letter(text[start - 1])) --start;
  const std::string_view word = text.substr(start, colon - start);
  if (word == "PIE") return word;
  // A colour code that was spelt out, or a tag, may run straight into the category.
  const std::string_view category = word.substr(std::min(word.find("Log"), word.size()));
  return category.size() > 3 && category[3] >= 'A' && category[3] <= 'Z' ? category : std::string_view();
}

std::optional<LineTime> time_in_brackets(std::string_view field) {
  field = trimmed(field);
  if (const std::optional<LineTime> time = read_clock_time(field)) return time;
  const std::string_view number = before(field, " ");
  return has(number, ".") ? read_numeric_time(number) : std::nullopt;
}

std::optional<unsigned> frame_in_brackets(std::string_view field) {
  return field.size() <= 3 ? as_number<unsigned>(trimmed(field)) : std::nullopt;
}

// Reads what precedes the category. A collector may use brackets too, so the engine's time is the last one in
// brackets before the frame, and a date in the engine's own punctuation beats any other.
void read_prefix(std::string_view prefix, EngineLine& line) {
  line.wrapping = prefix;
  bool has_engine_date = false;
  for (std::string_view rest = after(prefix, "["); has(rest, "]"); rest = after(rest, "[")) {
    const std::string_view field = before(rest, "]");
    const std::size_t open = prefix.size() - rest.size() - 1;
    if (const std::optional<LineTime> time = time_in_brackets(field)) {
      const bool is_engine_date = time->form == LineTime::Form::date && trimmed(field).find('.') == 4;
      if ((has_engine_date || line.stamp.frame) && !is_engine_date) continue;
      has_engine_date = is_engine_date;
      line.stamp = {.engine_time = time};
      line.wrapping = prefix.substr(0, open);
    } else if (line.stamp.engine_time && !line.stamp.frame && !is_word_letter(prefix[open - 1])) {
      line.stamp.frame = frame_in_brackets(field);  // Brackets straight after a word hold a process id.
    }
  }
  line.stamp.collector_time = find_time(line.wrapping);
  // With no frame beside it, a bare number may be a tag's version, so a real time is trusted more.
  if (line.stamp.engine_time && line.stamp.engine_time->form == LineTime::Form::since_start &&
      !line.stamp.frame) {
    line.stamp.collector_time = find_time(prefix);
    if (line.stamp.collector_time) line.stamp.engine_time.reset();
  }
}

void read_verbosity(EngineLine& line) {
  for (const std::string_view verbosity :
       {"Fatal", "Error", "Warning", "Display", "Verbose", "VeryVerbose"}) {
    if (!line.message.starts_with(verbosity) || !line.message.substr(verbosity.size()).starts_with(':'))
      continue;
    line.verbosity = verbosity;
    line.message = trimmed(line.message.substr(verbosity.size() + 1));
    return;
  }
}

// Whether `inner` is a line that `outer` only passes on, as a launcher does. Otherwise `outer` is the
// engine's, and its message quotes another line.
bool is_passed_on(const EngineLine& outer, const EngineLine& inner) {
  if (inner.stamp.frame) return true;
  return !outer.stamp.frame && outer.verbosity.empty() && !outer.is_about_abilities();
}

}  // namespace

std::optional<EngineLine> split_line(std::string_view text) {
  std::optional<EngineLine> found;
  const std::string_view searched = text.substr(0, kMaxWrappingBytes);
  std::size_t prefix_start = 0;
  int categories = 0;
  for (std::size_t colon = searched.find(':'); colon != std::string_view::npos && categories < kMaxCategories;
       colon = searched.find(':', colon + 1)) {
    EngineLine line{.category = category_before(text, colon), .message = trimmed(text.substr(colon + 1))};
    if (line.category.empty()) continue;
    ++categories;
    read_prefix(text.substr(prefix_start, colon - line.category.size() - prefix_start), line);
    read_verbosity(line);
    prefix_start = colon + 1;
    if (found && !is_passed_on(*found, line)) continue;
    if (found && !line.stamp.collector_time)
      line.stamp.collector_time =
          found->stamp.engine_time ? found->stamp.engine_time : found->stamp.collector_time;
    found = line;
  }
  return found;
}

}  // namespace hindsight::replay::unreal
