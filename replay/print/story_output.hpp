#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "replay/explain/key_story.hpp"

// The forms in which `explain` reports. Text is safe for a terminal.
namespace hindsight::replay {

std::string story_text(const KeyStory& story, bool colour);
std::string story_json(const KeyStory& story);

// The entries at `places`, for the user to choose from.
std::string key_choice_text(const KeyList& list, std::span<const std::size_t> places);
std::string key_choice_json(const KeyList& list, std::span<const std::size_t> places);

}  // namespace hindsight::replay
