#include "tests/replay/support/scene_match.hpp"

#include <algorithm>

#include "replay/match/span_cursor.hpp"

namespace hindsight::replay {

namespace {

class SceneMatch final : public Match {
 public:
  SceneMatch(const Scene& scene, std::string name) : scene_(&scene), name_(std::move(name)) {
    for (const auto& source : scene.sources) sources_.push_back(scene.names->intern(source.first));
  }

  std::string_view name() const override { return name_; }
  Names& names() const override { return *scene_->names; }
  std::span<const Name> sources() const override { return sources_; }

  std::unique_ptr<EventCursor> read_from(std::size_t source, Seq from) const override {
    const std::vector<Event>& events = scene_->sources.at(std::string(sources_[source].text()));
    const auto first =
        std::partition_point(events.begin(), events.end(), [&](auto& each) { return each.seq < from; });
    return std::make_unique<SpanCursor>(std::span(first, events.end()));
  }

 private:
  const Scene* scene_;
  std::string name_;
  std::vector<Name> sources_;
};

}  // namespace

std::unique_ptr<Match> match_of(const Scene& scene, std::string name) {
  return std::make_unique<SceneMatch>(scene, std::move(name));
}

std::unique_ptr<Match> Scenes::open(std::size_t place) const {
  const auto& [name, scene] = *std::next(scenes_.begin(), static_cast<std::ptrdiff_t>(place));
  return match_of(scene, name);
}

Scene sample(const std::string& name) {
  return Scene::from_trace(contents_of("tests/data/traces/" + name + ".jsonl"));
}

}  // namespace hindsight::replay
