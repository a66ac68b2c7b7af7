#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/explain/key_list.hpp"

namespace hindsight::replay {

struct StoryStep {
  Evidence event;
  bool on_client = false;
  double aligned_time = 0;  // On the match's one clock.
};

// What came of one prediction.
struct PredictionFate {
  std::string name;
  std::string actor;
  enum class Kind : std::uint8_t { effect, action, removal };
  Kind kind = Kind::effect;
  Evidence made;
  std::optional<Evidence> ended;
  enum class End : std::uint8_t {
    ended,
    rolled_back,
    restated,
    went_with_actor,
    went_with_world,
    brought_back,
    passed_on,
    removed_for_good
  };
  End how = End::ended;
  bool is_stack = false;  // It restated the server's effect, so it need never end.
  std::vector<Modifier> modifiers;
  // For an effect: whether a server applied it too. Unknown if no server saw the key.
  std::optional<bool> applied_by_server;
  std::vector<Modifier> server_modifiers;  // Only if the server applied it, and never as it was predicted.
};

struct ChainLink {
  KeyEntry key;
  std::size_t depth = 0;  // 0 for the root.
};

// One issue of a key, on both sides. Its names belong to the match.
struct KeyStory {
  std::string match;
  KeyEntry key;
  std::vector<ChainLink> chain;  // Each parent before its children. Empty if it stands alone.
  // By aligned time. They include what else decided it, such as an ancestor's rejection.
  std::vector<StoryStep> steps;
  std::vector<PredictionFate> predictions;
  // The sides record its client's counter starting again differently, so a server's steps may be of another
  // world.
  bool pairing_is_unsure = false;
  std::vector<Finding> findings;  // Narrated.
};

// Of the entry at `place`. The list may be of either side.
KeyStory tell_story(const Match& match, const KeyList& list, std::size_t place,
                    const VerifyOptions& options = {});

}  // namespace hindsight::replay
