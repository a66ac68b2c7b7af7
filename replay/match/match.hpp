#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"

// All that replay asks of its input, whether that is a log, a trace or memory.
namespace hindsight::replay {

// One source's events, in order of seq.
class EventCursor {
 public:
  virtual ~EventCursor() = default;

  // Null at the end. The event is valid until the next call.
  virtual const Event* next() = 0;
};

// One thread at a time may use a match and its cursors. Any number of cursors may be open at once.
class Match {
 public:
  virtual ~Match() = default;

  virtual std::string_view name() const = 0;
  // The one table of all its names, the sources' included. Reading adds to it.
  virtual Names& names() const = 0;
  // Sorted by text.
  virtual std::span<const Name> sources() const = 0;
  // From the first event at or after `from`. `source` is a place in sources().
  virtual std::unique_ptr<EventCursor> read_from(std::size_t source, Seq from) const = 0;
  // Text that changes if anything but an append happens to the source, so that its snapshots can be kept from
  // one run to the next. Empty if there is none, as for standard input.
  virtual std::string identity(std::size_t /*source*/) const { return {}; }
  // A backup shares its original's identity, and may go on differently. This differs between the two for an
  // event that they do not share.
  virtual std::uint64_t stamp(std::size_t /*source*/, Seq /*seq*/) const { return 0; }
  // When a log stored the source's first batch. None for any other input.
  virtual std::optional<WallTime> first_received(std::size_t /*source*/) const { return std::nullopt; }
  // The sources that it has lost to pruning. One that is still among sources() has lost only its start.
  virtual std::vector<std::string> pruned_sources() const { return {}; }

  std::unique_ptr<EventCursor> read(std::size_t source) const { return read_from(source, 1); }
};

// Matches, sorted by name. Several threads may open them at once.
class MatchSet {
 public:
  virtual ~MatchSet() = default;

  virtual std::size_t size() const = 0;
  // The match must not outlive the set.
  virtual std::unique_ptr<Match> open(std::size_t place) const = 0;
};

// A source's name without the suffix that a live publisher adds: alice for alice~3f9c.
inline std::string_view short_name(std::string_view source) { return source.substr(0, source.rfind('~')); }

// Whether `name` is that source's, in full or short.
inline bool answers_to(std::string_view source, std::string_view name) {
  return source == name || short_name(source) == name;
}

}  // namespace hindsight::replay
