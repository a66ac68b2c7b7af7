#pragma once

#include <cstdint>

// The two numbers by which a log knows things. Each is a type of its own, so that neither can be passed for
// the other, for a seq or for a count.
namespace hindsight::storage {

// An envelope's place in the log, from 0. Position{size} is the end of a log of that size.
enum class Position : std::uint64_t {};

// Names a source within one log. Only storage/log/ knows how it is chosen.
enum class SourceId : std::uint64_t {};

// A position together with a hash of the envelope before it. After a restore, the same position comes to name
// another batch, so whatever remembers a position remembers this.
struct Mark {
  Position end{};
  std::uint64_t hash = 0;  // 0 at the start of a log.

  friend bool operator==(Mark, Mark) = default;
};

// For the wire, the disk and the tree.
constexpr std::uint64_t to_number(Position position) { return static_cast<std::uint64_t>(position); }
constexpr std::uint64_t to_number(SourceId source) { return static_cast<std::uint64_t>(source); }

// Lets fmt print them.
constexpr std::uint64_t format_as(Position position) { return to_number(position); }
constexpr std::uint64_t format_as(SourceId source) { return to_number(source); }

constexpr Position operator+(Position from, std::uint64_t count) { return Position{to_number(from) + count}; }
constexpr Position operator-(Position from, std::uint64_t count) { return Position{to_number(from) - count}; }
// How many envelopes lie from `first` up to, but not including, `end`.
constexpr std::uint64_t operator-(Position end, Position first) { return to_number(end) - to_number(first); }
constexpr Position& operator++(Position& position) { return position = position + 1; }
constexpr Position operator++(Position& position, int) { return ++position - 1; }

}  // namespace hindsight::storage
