#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "schemas/events/event_store.hpp"

namespace hindsight::replay {

// A match in memory that a test can write, and then tamper with. Copies share names and lists.
struct Scene {
  std::shared_ptr<Names> names = std::make_shared<Names>();
  std::shared_ptr<EventStore> store = std::make_shared<EventStore>();
  std::map<std::string, std::vector<Event>> sources;

  // One event a line, as `type field=value…`. A line `alice:` chooses the source, and starts it if it is new:
  // as a server if its name begins with "server". Fields after the colon go into its source_started. Where a
  // type needs them, `actor` defaults to hero, `ability` to dash and `client` to alice.
  static Scene of(std::string_view script);
  static Scene from_trace(std::string_view trace);

  std::string trace() const;
};

// Makes a source's seq 1, 2, 3… again.
void renumber(std::vector<Event>& events);

// Feeds one source after another.
std::vector<Finding> findings_of(const Scene& scene, const VerifyOptions& options = {});

// Each finding as "rule" or "rule key", with " (warning)" after a rule that is usually an error.
std::vector<std::string> fired(const Scene& scene, const VerifyOptions& options = {});
std::vector<std::string> fired(std::string_view script, const VerifyOptions& options = {});
// The same, of errors alone.
std::vector<std::string> errors_in(const Scene& scene);

// Of the scene's first finding.
std::string first_help(std::string_view script);
// Each check that was skipped, as "source reason: rule rule…".
std::vector<std::string> skipped_in(std::string_view script);

// For a script: a `modifiers` field with one modifier of mana.
std::string mana(std::string_view op, double value);

std::string contents_of(const std::string& path_in_project);

}  // namespace hindsight::replay
