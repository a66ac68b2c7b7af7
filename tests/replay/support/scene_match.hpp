#pragma once

#include <map>
#include <memory>
#include <string>

#include "replay/match/match.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {

// The scene, which must outlive it, as a match.
std::unique_ptr<Match> match_of(const Scene& scene, std::string name = "default");

// Scenes by the name of their match. No two may be copies of one another, since copies share their names.
class Scenes final : public MatchSet {
 public:
  explicit Scenes(std::map<std::string, Scene> scenes) : scenes_(std::move(scenes)) {}
  explicit Scenes(Scene only) : scenes_{{"default", std::move(only)}} {}

  std::size_t size() const override { return scenes_.size(); }
  std::unique_ptr<Match> open(std::size_t place) const override;

 private:
  std::map<std::string, Scene> scenes_;
};

// One of tests/data/traces, by its name with no extension.
Scene sample(const std::string& name);

}  // namespace hindsight::replay
