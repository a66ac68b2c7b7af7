#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/timestamp.hpp"

// The times that the engine and collectors put on a line, and one steady clock made of them.
namespace hindsight::replay::unreal {

struct LineTime {
  enum class Form : std::uint8_t { date, time_of_day, since_start };

  Form form = Form::date;
  std::chrono::microseconds value{};  // Since 1970, since midnight, or since the process started.
  unsigned timecode_frames = 0;       // A timecode's last field, whose rate the log does not give.
};

// Reads the time that `text` starts with: a date in any punctuation with the year first, a time of day, or a
// timecode. A date with no offset is taken as UTC.
std::optional<LineTime> read_clock_time(std::string_view text);
// Reads text that is one number: seconds since the start or, if it is large enough, a Unix time in seconds or
// in any smaller unit.
std::optional<LineTime> read_numeric_time(std::string_view text);
// The first date, time of day or Unix time anywhere in `text`.
std::optional<LineTime> find_time(std::string_view text);

// All that a line says of when it was printed.
struct Stamp {
  std::optional<LineTime> engine_time{};
  std::optional<LineTime> collector_time{};
  std::optional<unsigned> frame{};  // Modulo kFramesShown.
};

inline constexpr unsigned kFramesShown = 1000;

struct Moment {
  std::uint64_t frame = 0;
  double time = 0;  // In seconds. It stays 0 in a log with no times.
};

// Follows the stamps of one process. It never runs backwards, and does not jump where the lines change from
// one kind of time to another.
class LogClock {
 public:
  // Give it every line, since the frame counter may come round between two that matter. Returns true if the
  // line's time lies well before the last one's, as when another process has taken over the file.
  bool follow(const Stamp& stamp);

  Moment now() const { return {frame_, std::chrono::duration<double>(time_).count()}; }
  // The date at which now().time was 0, if any line had a date.
  std::optional<WallTime> origin() const { return origin_; }

 private:
  using Duration = std::chrono::microseconds;
  // For each form of time, what to add to it to get this clock's time.
  using Offsets = std::array<std::optional<Duration>, 3>;

  Duration value_of(const LineTime& time);
  std::optional<Duration> convert(const std::optional<LineTime>& time, const Offsets& offsets);
  void align(const std::optional<LineTime>& time, Offsets& offsets, Duration now);

  Duration time_{};
  std::uint64_t frame_ = 0;
  bool has_time_ = false;
  bool has_frames_ = false;
  std::optional<WallTime> origin_;
  Offsets engine_offsets_;
  Offsets collector_offsets_;
  unsigned timecode_rate_ = 30;  // It rises when a line shows that it must be higher.
};

}  // namespace hindsight::replay::unreal
