#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"
#include "replay/input/parts/input.hpp"
#include "schemas/events/added_labels.hpp"

namespace hindsight::replay {

// Which matches to read. Each part that is given must hold.
struct Selection {
  std::vector<std::string> matches{};  // Any one of these.
  // Each is a label of some source of the match.
  std::vector<std::pair<std::string, std::string>> labels{};
  // The match was being played at some time between the two.
  std::optional<WallTime> since{};
  std::optional<WallTime> until{};

  // Whether a match's name is not enough to tell if it is selected.
  bool needs_events() const { return !labels.empty() || since || until; }
};

// Whether an input is a recorder's address, as opposed to a path.
inline bool is_address(std::string_view input) {
  return input.starts_with("tcp://") || input.starts_with("ipc://");
}

struct InputOptions {
  Selection selection{};
  // Leaves out the events before `since` and after `until` too. Replay needs those, but a listing does not.
  bool clip_to_times = false;
  std::string as_match{};      // Renames the match, of which there must be one.
  AddedLabels added_labels{};  // They go into each source_started. The selection does not see them.
  std::optional<Role> side{};  // Who wrote an Unreal log, if it should not be guessed.

  // Is told of something in the input that may make the result wrong or weak.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  // Is told of files that were passed over.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  // Any thread that reads may call it. A total of 0 is unknown.
  std::function<void(std::string_view what, std::uint64_t done, std::uint64_t total)> progress{};
  // Opens an input that is_address(). Without it, that is taken for a path.
  std::function<std::unique_ptr<Input>(const std::string& address, const InputOptions&)> open_address{};
};

}  // namespace hindsight::replay
