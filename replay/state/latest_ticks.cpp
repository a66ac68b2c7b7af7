#include "replay/state/latest_ticks.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <algorithm>
#include <sstream>

#include "base/error/error.hpp"

namespace hindsight::replay {
namespace {

// A TimelineFinder::Known, with its names as text.
struct SavedTimeline {
  std::string name;
  std::string client;
  bool has_stepped = false;
  bool takes_unnamed = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, client, has_stepped, takes_unnamed);
  }
};

}  // namespace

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
  std::vector<SavedTimeline> known;
  known.reserve(finder_.size());
  finder_.for_each([&](const ticks::TimelineFinder::Known& each) {
    known.push_back({std::string(each.names.first.text()), std::string(each.names.second.text()),
                     each.has_stepped, each.takes_unnamed});
  });
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(states(), known);
  return std::move(bytes).str();
}

std::string_view LatestTicks::restore(std::string_view bytes, Names& names) {
  std::istringstream stream{std::string(bytes)};
  std::vector<TimelineState> lines;
  std::vector<SavedTimeline> known;
  try {
    cereal::BinaryInputArchive{stream}(lines, known);
  } catch (const cereal::Exception&) {
    throw Error("a snapshot is cut short");
  }
  for (TimelineState& line : lines) {
    const NameTuple id{names.intern(line.name), names.intern(line.client)};
    timelines_[id] = {.tick = line.tick, .result = std::move(line.result), .confirmed = line.confirmed};
  }
  for (const SavedTimeline& each : known)
    finder_.restore(
        {{names.intern(each.name), names.intern(each.client)}, each.has_stepped, each.takes_unnamed});
  return bytes.substr(static_cast<std::size_t>(stream.tellg()));
}

}  // namespace hindsight::replay
