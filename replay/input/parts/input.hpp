#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/text/timestamp.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

// What one input holds of one source.
class SourcePart {
 public:
  virtual ~SourcePart() = default;

  virtual const std::string& name() const = 0;
  virtual Seq last_seq() const = 0;
  // The events' names go into `names`.
  virtual std::unique_ptr<EventCursor> read(Names& names, Seq from) const = 0;
  // As in Match.
  virtual std::string identity() const { return {}; }
  virtual std::uint64_t stamp(Seq /*seq*/) const { return 0; }
  // When its first batch was stored, if that is known.
  virtual std::optional<WallTime> first_received() const { return std::nullopt; }
};

// For a source's identity, given the unbroken ranges of its events that can be read. Besides an append, a
// late batch may fill a gap and pruning may open one. Both change where the gaps are.
template <class Ranges>
std::string gaps_text(const Ranges& readable) {
  std::string text;
  Seq expected = 1;
  for (const auto& [first, last] : readable) {
    if (first != expected) text += fmt::format(" {}-{}", expected, first);
    expected = last + 1;
  }
  return text;
}

// One place that events are read from: a log, a recorder, or the files that were staged. Several threads may
// read it at once.
class Input {
 public:
  virtual ~Input() = default;

  virtual std::vector<std::string> matches() const = 0;
  // Whether what it holds of a match has the selection's labels and times, if matches() found that out.
  virtual std::optional<bool> fits_selection(const std::string& /*match*/) const { return std::nullopt; }
  // Whether it once held the match, if it now has no source of it.
  virtual bool remembers(const std::string& /*match*/) const { return false; }
  // As in Match.
  virtual std::vector<std::string> pruned_sources(const std::string& /*match*/) const { return {}; }
  // They must not outlive the input.
  virtual std::vector<std::unique_ptr<SourcePart>> sources(const std::string& match) const = 0;
};

}  // namespace hindsight::replay
