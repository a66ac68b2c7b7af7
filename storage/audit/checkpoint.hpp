#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/audit/note_key.hpp"
#include "storage/tree/merkle.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::storage {

// A C2SP checkpoint: what a log's first `size` envelopes hash to.
struct Checkpoint {
  std::string origin{};
  std::uint64_t size = 0;
  Hash root{};
  std::vector<std::string> signatures{};  // Lines, with no newline.

  static Checkpoint of(std::string_view log_id, std::uint64_t size, const Hash& root,
                       const std::optional<SigningKey>& key);

  // The three lines that are signed.
  std::string body() const;
  std::string to_string() const;
  bool is_signed_by(const VerifierKey& key) const;
  // Whether the log only grew from `earlier` to this one, whose nodes are in `tree`.
  bool extends(const Checkpoint& earlier, const merkle::NodeLookup& tree) const;
};

std::string origin_of(std::string_view log_id);

// One or more, as a recorder appends them to a file. Throws, naming `file` and the line.
std::vector<Checkpoint> parse_checkpoints(std::string_view text, std::string_view file);
std::vector<Checkpoint> read_checkpoints(const std::string& file);

// Non-empty lines with their numbers, as any editor may have saved them.
std::vector<std::pair<std::size_t, std::string_view>> numbered_lines(std::string_view text);
std::optional<Hash> parse_hash(std::string_view base64);

}  // namespace hindsight::storage
