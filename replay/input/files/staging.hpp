#pragma once

#include <map>
#include <string>
#include <vector>

#include "replay/input/files/staged_run.hpp"
#include "replay/input/parts/shelf.hpp"

namespace hindsight::replay {

// Which of an event's numbers its input gave. The others followed from the event before.
struct Given {
  bool seq = true;
  bool frame = true;
  bool time = true;
};

// Holds the events of files, which may come in any order and more than once, so that they can be read by
// source and seq. Past `memory_bytes` it sorts through a temporary file.
class Staging final : public Shelf {
 public:
  struct Source {
    std::string match;
    std::string name;
    // Of the event that a trace's next line builds on: the last one added that did not look back in its file.
    Seq seq = 0;
    std::uint64_t frame = 0;
    double time = 0;
    std::size_t file = 0;

    std::vector<StagedRun> runs{};
    StagedRun unfiled{};  // In the order of adding.
    bool in_order = true;
  };

  explicit Staging(std::size_t memory_bytes = std::size_t{32} << 20U) : memory_bytes_(memory_bytes) {}

  // The table for the names of the events that are added.
  Names& names() { return names_; }
  // The events added next come from this file.
  void begin_file(std::string name) { files_.push_back(std::move(name)); }
  // Whether the source's last event came from the current file.
  bool continues_here(const Source& source) const { return source.file == files_.size(); }
  // Throws if the match has too many.
  Source& source(std::string_view match, std::string_view name);
  void add(Source& source, const Event& event, std::uint64_t line, Given given = {});
  // Call it before reading. Throws if two different events have one seq.
  void finish();

  std::vector<std::string> matches() const override;
  std::vector<std::unique_ptr<ShelvedSource>> sources(const std::string& match) const override;

  std::unique_ptr<EventCursor> read(const Source& source, Names& names, Seq from) const;
  // Throws unless the later of two events with one seq repeats the earlier.
  void check_repeat(const Source& source, const Event& earlier, Place earlier_place, Event later,
                    Place later_place) const;

 private:
  void sort_unfiled(Source& source) const;
  void file_all(bool to_disk);

  std::size_t memory_bytes_;
  std::size_t unfiled_bytes_ = 0;
  Names names_;
  std::vector<std::string> files_;
  std::map<std::string, std::map<std::string, Source, std::less<>>, std::less<>> matches_;
  Source* latest_ = nullptr;
  std::vector<Source*> with_unfiled_;
  std::vector<std::byte> record_;
  std::optional<File> spill_;
  std::uint64_t spill_size_ = 0;
};

}  // namespace hindsight::replay
