#include "replay/state/latest_ticks.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <algorithm>
#include <sstream>

#include "base/error/error.hpp"

namespace hindsight::replay {

template <class Archive>
void serialize(Archive& archive, TimelineState& line) {
  archive(line.name, line.client, line.tick, line.result, line.confirmed);
}

std::vector<TimelineState> LatestTicks::states() const {
  std::vector<TimelineState> lines;
  for (const auto& [id, line] : timelines_) {
    lines.push_back(line);
    lines.back().name = id.first.text();
    lines.back().client = id.second.text();
  }
  std::sort(lines.begin(), lines.end(),
            [](auto& a, auto& b) { return std::tie(a.name, a.client) < std::tie(b.name, b.client); });
  return lines;
}

std::string LatestTicks::save() const {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(states());
  return std::move(bytes).str();
}

std::string_view LatestTicks::restore(std::string_view bytes, Names& names) {
  std::istringstream stream{std::string(bytes)};
  std::vector<TimelineState> lines;
  try {
    cereal::BinaryInputArchive{stream}(lines);
  } catch (const cereal::Exception&) {
    throw Error("a snapshot is cut short");
  }
  for (TimelineState& line : lines) {
    const NameTuple id{names.intern(line.name), names.intern(line.client)};
    timelines_[id] = {.tick = line.tick, .result = std::move(line.result), .confirmed = line.confirmed};
  }
  return bytes.substr(static_cast<std::size_t>(stream.tellg()));
}

}  // namespace hindsight::replay
