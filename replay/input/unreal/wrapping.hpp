#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "replay/input/files/json_record.hpp"
#include "replay/input/unreal/line_time.hpp"

// What collectors of logs put around the engine's lines.
namespace hindsight::replay::unreal {

struct UnwrappedLine {
  std::string_view text{};         // A JSON record may hold several lines.
  std::optional<LineTime> time{};  // From the JSON, or from what stood before it.
  std::string_view wrapping{};     // The JSON's other one-word strings, and what stood before it.
};

class Unwrapper {
 public:
  // Takes colour codes out of a line, and takes the line out of any JSON objects that hold it. The result is
  // valid until the next call, and no longer than `line`.
  UnwrappedLine unwrap(std::string_view line);

 private:
  std::string_view without_colour(std::string_view line);
  bool open_record(UnwrappedLine& line);

  JsonRecord record_;
  std::string text_;
  std::string wrapping_;
};

// The words of a line's wrapping that could name the process that printed it: all but its levels, times and
// numbers.
std::string writer_named_by(std::string_view wrapping);

}  // namespace hindsight::replay::unreal
