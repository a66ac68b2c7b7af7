#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "replay/input/files/staged_run.hpp"
#include "replay/input/parts/input.hpp"

namespace hindsight::replay {

// Which of an event's numbers its input gave. The others followed from the event before.
struct Given {
  bool seq = true;
  bool frame = true;
  bool time = true;
};

// Holds the events of files, which may come in any order and more than once, so that they can be read by
// source and seq. Past `memory_bytes` it sorts through a temporary file.
class Staging final : public Input {
 public:
  // What one file holds of one source.
  struct Source {
    std::string match;
    std::string name;
    std::size_t file = 0;
    // Of the event that a trace's next line builds on: the latest one, not counting lines that repeat or fill
    // in an earlier seq. Until this file gives one, they are those of the file before.
    Seq seq = 0;
    std::uint64_t frame = 0;
    double time = 0;
    bool has_events = false;
    bool has_first_event = false;  // That of seq 1.

    std::vector<StagedRun> runs{};
    StagedRun unsorted{};  // The events that are in no run yet, in the order of adding.
    bool in_order = true;
  };
  // One source, from every file that holds some of it, in the order of the files.
  using SourceParts = std::list<Source>;

  explicit Staging(std::size_t memory_bytes = std::size_t{32} << 20U) : memory_bytes_(memory_bytes) {}

  // The table for the names of the events that are added.
  Names& names() { return names_; }
  // The events added next come from this file. `may_be_another_run` says that nobody has claimed that it
  // belongs with the other files, as when it was found in a folder.
  void begin_file(std::string name, bool may_be_another_run = false);
  // The current file's part of a source, which lives as long as this object. Throws if the match has too
  // many.
  Source& source(std::string_view match, std::string_view name);
  // The name of the last file before the current one that holds some of that source, or null.
  const std::string* earlier_file_with(std::string_view match, std::string_view name) const;
  // Copies the event. `line` is for messages.
  void add(Source& source, const Event& event, std::uint64_t line, Given given = {});
  // Call it before reading. Throws if two different events have one seq, unless they come from two runs of a
  // game. Then each file of that match becomes a match of its own, MATCH@FILE, and `warn` is told.
  void finish(const std::function<void(const std::string&)>& warn);

  std::vector<std::string> matches() const override;
  std::vector<std::unique_ptr<SourcePart>> sources(const std::string& match) const override;

  std::unique_ptr<EventCursor> read(const SourceParts& parts, Names& names, Seq from) const;
  // Throws unless the later of two events with one seq repeats the earlier.
  void check_repeat(const Source& source, const Event& earlier, Place earlier_place, Event later,
                    Place later_place) const;

 private:
  using Sources = std::map<std::string, SourceParts, std::less<>>;
  struct StagedFile {
    std::string name;
    bool may_be_another_run;
  };

  void sort_by_seq(Source& source) const;
  void move_into_runs(bool to_disk);
  void check_repeats(const SourceParts& parts) const;
  bool holds_several_runs(const Sources& sources) const;
  void split_by_file(const std::string& match);

  std::size_t memory_bytes_;
  std::size_t unsorted_bytes_ = 0;
  Names names_;
  std::vector<StagedFile> files_;
  std::map<std::string, Sources, std::less<>> matches_;
  Source* latest_ = nullptr;
  std::vector<Source*> with_unsorted_;
  std::vector<std::byte> record_;
  std::optional<File> spill_;
  std::uint64_t spill_size_ = 0;
};

}  // namespace hindsight::replay
