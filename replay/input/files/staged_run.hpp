#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/os/file.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

inline constexpr std::size_t kMaxStagedFiles = std::size_t{1} << 16U;

// Where an event was read: which of the staged files, and which line or batch of it.
struct Place {
  std::uint64_t file : 16;
  std::uint64_t line : 46;
  // The line gave a seq but no frame, or no time, and took that from the line before it. If it repeats an
  // earlier line, the two may differ in it.
  std::uint64_t borrows_frame : 1;
  std::uint64_t borrows_time : 1;
};

// A stretch of records, each a Place and then a flat event, in memory or in the temporary file.
struct StagedChunk {
  Seq last_seq = 0;
  std::size_t size = 0;
  std::uint64_t file_offset = 0;
  std::vector<std::byte> memory{};
};

// Chunks whose events rise strictly in seq.
using StagedRun = std::vector<StagedChunk>;

// Reads a run, and moves its events' names into another table.
class StagedRunCursor final : public EventCursor {
 public:
  StagedRunCursor(const StagedRun& run, const std::optional<File>& spill, Names& names, Seq from);

  const Event* next() override;
  Place place() const { return place_; }

 private:
  bool load_chunk();
  void adopt(Name& name);

  std::span<const StagedChunk> chunks_;
  const std::optional<File>* spill_;
  Names* names_;
  Seq from_;
  boost::unordered_flat_map<Name, Name, std::hash<Name>> adopted_;
  std::vector<std::byte> buffer_;
  std::size_t offset_ = 0;
  Place place_{};
  Event event_;
  std::vector<Extra> extra_;
};

}  // namespace hindsight::replay
