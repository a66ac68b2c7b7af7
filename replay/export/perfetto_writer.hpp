#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json/json_writer.hpp"
#include "replay/export/export_run.hpp"

namespace hindsight::replay {

// Where something is drawn: a source's lane, and microseconds on the match's clock.
struct Spot {
  std::uint64_t lane = 0;
  std::int64_t micros = 0;
};

// The records of Chrome's JSON trace format, as Perfetto reads it. A lane is a process with one thread.
class PerfettoWriter {
 public:
  explicit PerfettoWriter(ExportRun& run);

  // Returns the new lane's number.
  std::uint64_t add_lane(std::string_view name);
  // A slice of one microsecond, with the event's fields.
  void slice(Spot at, std::string_view name, const Event& event);
  // Both ends must already have a slice.
  void arrow(std::string_view name, Spot from, Spot to);
  void counter(Spot at, std::string_view category, std::string_view name, double value);
  void marker(Spot at, std::string_view name, std::string_view message);
  // Lifetimes may overlap. Each has an id that begin_lifetime() gives.
  std::uint64_t begin_lifetime(Spot at, std::string_view name);
  void end_lifetime(Spot at, std::string_view name, std::uint64_t id);
  void finish();

 private:
  // Leaves the record open.
  JsonWriter record(std::string_view phase, std::string_view category, std::string_view name, Spot at);

  ExportRun* run_;
  bool first_ = true;
  std::uint64_t lanes_ = 0;
  std::uint64_t ids_ = 0;
};

}  // namespace hindsight::replay
