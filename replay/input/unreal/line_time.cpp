#include "replay/input/unreal/line_time.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "replay/input/unreal/scan.hpp"

namespace hindsight::replay::unreal {
namespace {

using namespace std::chrono_literals;

// In a shape, 0 stands for any digit and ? for anything else.
bool starts_with_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char wanted, char letter) {
    if (wanted == '0') return is_digit(letter);
    return wanted == '?' ? !is_digit(letter) : letter == wanted;
  };
  return text.size() >= shape.size() && std::equal(shape.begin(), shape.end(), text.begin(), fits);
}

// The digits of a fraction of a second that `text` starts with, after one of these marks.
std::string_view fraction_at(std::string_view text, std::string_view marks) {
  return !text.empty() && has(marks, text.substr(0, 1)) ? leading_digits(text.substr(1)) : std::string_view();
}

// +01:00, from such as "+01:00", " +0100" or " UTC+01:00".
std::string_view offset_at(std::string_view text) {
  for (const std::string_view lead : {" ", "UTC", "GMT"}) {
    if (text.starts_with(lead)) text.remove_prefix(lead.size());
  }
  for (const std::string_view shape : {"+00:00", "-00:00", "+0000", "-0000"}) {
    if (starts_with_shape(text, shape)) return text.substr(0, shape.size());
  }
  return {};
}

std::optional<LineTime> read_date(std::string_view text) {
  constexpr std::string_view kStandard = "0000-00-00T00:00:00";
  std::string standard(kStandard);
  for (std::size_t at = 0; at < kStandard.size(); ++at) {
    if (kStandard[at] == '0') standard[at] = text[at];
  }
  text.remove_prefix(kStandard.size());
  if (const std::string_view fraction = fraction_at(text, ".,:"); !fraction.empty()) {
    standard.append(".").append(fraction);
    text.remove_prefix(1 + fraction.size());
  }
  const std::optional<WallTime> date = parse_timestamp(standard.append(offset_at(text)));
  return date ? std::optional(LineTime{LineTime::Form::date, date->time_since_epoch()}) : std::nullopt;
}

std::optional<LineTime> read_time_of_day(std::string_view text) {
  constexpr std::size_t kLength = 8;
  const std::string_view rest = text.substr(kLength);
  const std::string_view last_field = fraction_at(rest, ":;");
  const bool is_timecode = last_field.size() == 2;
  const std::optional<WallTime> time =
      parse_timestamp(std::string("1970-01-01T")
                          .append(text.substr(0, kLength))
                          .append(".")
                          .append(is_timecode ? std::string_view() : fraction_at(rest, ".,:")));
  if (!time) return std::nullopt;
  return LineTime{LineTime::Form::time_of_day, time->time_since_epoch(),
                  is_timecode ? as_number<unsigned>(last_field).value_or(0) : 0};
}

}  // namespace

std::optional<LineTime> read_clock_time(std::string_view text) {
  if (starts_with_shape(text, "0000?00?00?00?00?00")) return read_date(text);
  return starts_with_shape(text, "00:00:00") ? read_time_of_day(text) : std::nullopt;
}

std::optional<LineTime> read_numeric_time(std::string_view text) {
  // The Unix times of the years 2001 and 2096.
  constexpr double kEarliest = 1e9;
  constexpr double kLatest = 4e9;
  const std::optional<double> number = as_number<double>(text);
  if (!number) return std::nullopt;
  const auto rounded = [](double seconds) { return std::chrono::microseconds(std::llround(seconds * 1e6)); };
  if (*number < kEarliest) return LineTime{LineTime::Form::since_start, rounded(*number)};
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    const double seconds = *number / per_second;
    if (seconds >= kEarliest && seconds < kLatest) return LineTime{LineTime::Form::date, rounded(seconds)};
  }
  return std::nullopt;
}

std::optional<LineTime> find_time(std::string_view text) {
  for (std::size_t at = text.find_first_of(kDigits); at != std::string_view::npos;
       at = text.find_first_of(kDigits, text.find_first_not_of(kDigits, at))) {
    const std::string_view rest = text.substr(at);
    if (const std::optional<LineTime> time = read_clock_time(rest)) return time;
    // With no fraction, ten digits are more likely an id than a Unix time.
    if (starts_with_shape(rest, "0000000000.0"))
      return read_numeric_time(rest.substr(0, rest.find_first_not_of("0123456789.")));
  }
  return std::nullopt;
}

LogClock::Duration LogClock::value_of(const LineTime& time) {
  timecode_rate_ = std::max(timecode_rate_, time.timecode_frames + 1);
  return time.value + Duration(1s) * time.timecode_frames / timecode_rate_;
}

std::optional<LogClock::Duration> LogClock::convert(const std::optional<LineTime>& time,
                                                    const Offsets& offsets) {
  if (!time) return std::nullopt;
  const std::optional<Duration>& offset = offsets.at(static_cast<std::size_t>(time->form));
  if (!offset) return std::nullopt;
  const Duration now = value_of(*time) + *offset;
  const bool passed_midnight = time->form == LineTime::Form::time_of_day && now < time_ - 12h;
  return passed_midnight ? now + 24h : now;
}

void LogClock::align(const std::optional<LineTime>& time, Offsets& offsets, Duration now) {
  if (!time) return;
  offsets.at(static_cast<std::size_t>(time->form)) = now - value_of(*time);
  if (!origin_ && time->form == LineTime::Form::date) origin_ = WallTime(time->value - now);
}

bool LogClock::follow(const Stamp& stamp) {
  // Threads and pipes reorder lines by less than this.
  constexpr Duration kMostDisorder = 2s;
  // Times that swing to and fro by millennia must not add up to an overflow.
  constexpr Duration kLongest = std::chrono::years(10'000);
  std::optional<Duration> read = convert(stamp.engine_time, engine_offsets_);
  if (!read) read = convert(stamp.collector_time, collector_offsets_);
  if (!has_time_ && stamp.frame && stamp.engine_time &&
      stamp.engine_time->form == LineTime::Form::since_start)
    read = stamp.engine_time->value;
  has_time_ = has_time_ || stamp.engine_time || stamp.collector_time;

  const bool went_back = read && *read < time_ - kMostDisorder;
  const Duration now = read && !went_back ? std::min(*read, kLongest) : time_;
  align(stamp.engine_time, engine_offsets_, now);
  align(stamp.collector_time, collector_offsets_, now);
  if (stamp.frame) {
    frame_ += (*stamp.frame + kFramesShown - frame_ % kFramesShown) % kFramesShown;
  } else if (now > time_ && !has_frames_) {
    ++frame_;
  }
  has_frames_ = has_frames_ || stamp.frame;
  time_ = std::max(time_, now);
  return went_back;
}

}  // namespace hindsight::replay::unreal
