#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/events/limits.hpp"

// A file of batches, which a publisher writes as its spool or in place of a recorder. It is a run of records
// with nothing before them, so two such files joined make one. docs/protocol.md gives the layout.
namespace hindsight::batch_file {

// How much of a file first_piece() may need to see.
inline constexpr std::size_t kLookaheadBytes = limits::kMaxBatchBytes + 64;

void append_record(std::string& out, std::string_view batch);

// Whether a file that starts with these bytes is a file of batches, even if its first record is damaged.
bool is_start_of_one(std::string_view start);

// A whole record, or a stretch of bytes that are part of none.
struct Piece {
  std::size_t bytes = 0;
  std::optional<std::string_view> batch{};  // Empty for damage. It points into the bytes that were given.
};

// The piece that `bytes` start with, which is at least one byte long. They must be all the rest of the file,
// or at least kLookaheadBytes of it, and not empty. One damaged stretch may come as several pieces.
Piece first_piece(std::string_view bytes);

}  // namespace hindsight::batch_file
