#pragma once

#include <span>
#include <string>

#include "replay/explain/tick_story.hpp"

// The forms in which `explain` reports on ticks. Text is safe for a terminal.
namespace hindsight::replay {

std::string tick_stories_text(std::span<const TickStory> stories, bool colour);
std::string tick_stories_json(std::span<const TickStory> stories);

// For the user to choose from.
std::string timelines_text(const Match& match, std::span<const TimelineEntry> timelines);
std::string timelines_json(const Match& match, std::span<const TimelineEntry> timelines);

}  // namespace hindsight::replay
