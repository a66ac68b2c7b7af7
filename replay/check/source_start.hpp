#pragma once

#include <optional>
#include <vector>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"
#include "replay/check/finding.hpp"

namespace hindsight::replay {

// What a source's first event says of where and when it played. Its findings carry this.
struct SourceStart {
  double time = 0;
  std::optional<WallTime> wall_time{};
  std::vector<Label> labels{};  // By name. Of two with one name, the later counts.

  static SourceStart of(const Event& first);
  Labels labels_as_text() const;
};

}  // namespace hindsight::replay
