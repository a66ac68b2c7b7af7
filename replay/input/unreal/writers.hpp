#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "replay/input/unreal/transcript.hpp"

namespace hindsight::replay::unreal {

// Tells from the keys whether several clients wrote a file. Each client connects and counts its keys by
// itself, and the verdict on a request is printed by the process that made it.
class ClientTally {
 public:
  void take(const EngineLine& line, const std::string& writer);
  bool shows_several() const;

 private:
  struct Key {
    std::optional<std::string> first_to_activate{};
    std::optional<std::string> first_to_hear{};
    std::set<std::string> waiting{};
  };

  void take_verdict(Key& key, const std::string& writer);

  std::optional<std::string> first_to_connect_;
  std::map<std::uint16_t, Key> keys_;
  bool has_rivals_ = false;  // Two writers did what a client does only once.
  std::uint64_t own_verdicts_ = 0;
  std::uint64_t stray_verdicts_ = 0;  // Printed by a writer that was not waiting, while another was.
};

// Sorts the lines of a file by the process that printed them, since a collector may have mixed several.
//
// What stands before a line may name a process, but may as well name a level or a thread. So the lines are
// kept both together and by those words, until the file has shown which is right.
class Writers {
 public:
  explicit Writers(Names& names) : names_(&names), together_(names) {}

  // `writer` is what writer_named_by() gives for the line.
  void take(const EngineLine& line, std::uint64_t number, const std::string& writer);
  std::size_t ability_lines() const { return together_.ability_lines; }
  // One transcript for each process. Call it once, after the last line.
  std::vector<Transcript> finish();

 private:
  struct LastLine {
    std::string writer;
    unsigned frame = 0;
    double time = 0;
  };

  void look_for_second_process(const EngineLine& line, const std::string& writer);

  Names* names_;
  Transcript together_;
  std::map<std::string, Transcript> by_writer_;
  std::uint64_t lines_ = 0;
  bool has_too_many_writers_ = false;
  bool has_several_processes_ = false;
  std::optional<std::string> first_to_start_;
  ClientTally clients_;
  std::map<std::string, LastLine, std::less<>> last_by_verbosity_;
};

}  // namespace hindsight::replay::unreal
