#pragma once

#include <string>
#include <string_view>

#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

// Saves a model, and restores one from which state_of() gives the same then and after any further events.
// What serves only the rules is left out. The bytes are a cache for this build on this machine, not a stored
// format.
class Snapshot {
 public:
  // Raise it when the bytes change, or how state is rebuilt does.
  static constexpr int kVersion = 5;

  static std::string save(const SourceModel& model);
  // `replayed` must be new. Throws Error if the bytes are cut short.
  static void restore(std::string_view bytes, Names& names, ReplayedSource& replayed);

 private:
  class Writer;
  class Reader;

  static void save_keys(Writer& out, const SourceModel& model);
  static void save_actors(Writer& out, const SourceModel& model);
  static void save_absences(Writer& out, const SourceModel& model);
  static void save_activations(Writer& out, const SourceModel& model);
  static void restore_keys(Reader& in, SourceModel& model);
  static void restore_actors(Reader& in, SourceModel& model);
  static void restore_absences(Reader& in, SourceModel& model);
  static void restore_activations(Reader& in, SourceModel& model);
};

}  // namespace hindsight::replay
