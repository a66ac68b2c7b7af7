#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json_writer.hpp"
#include "replay/index/match_index.hpp"

namespace hindsight::viewer {

// The inputs and states of a slice's ticks, taken apart so that a page can compare them field by field. Each
// value is written once, and referred to by its place.
class TickValues {
 public:
  // It passes over an event that has none.
  void note(replay::Rank rank, const EventBody& body);
  // As fields of an open object.
  void write(JsonWriter& out) const;

 private:
  std::size_t place_of(std::string_view json);

  std::vector<std::string> events_;  // This and the next are JSON.
  std::vector<std::string> values_;
  std::map<std::uint64_t, std::size_t> places_;  // By digest.
};

}  // namespace hindsight::viewer
