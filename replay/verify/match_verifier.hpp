#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/check/finding.hpp"
#include "replay/check/source_stream.hpp"
#include "replay/check/verify_options.hpp"

namespace hindsight::replay {

// Every rule of every model, errors first.
std::span<const RuleInfo* const> all_rules();
// Throws Error if there is no such rule.
const RuleInfo& rule_named(std::string_view name);

struct SourceSummary {
  std::string name;
  std::optional<Role> role;
  std::uint64_t events = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  // As SourceStatus::shortfall(), or else that nothing in it could be judged. The match is then incomplete.
  std::string shortfall;
  std::vector<const RuleInfo*>
      unchecked;                 // Rules that were off for some or all of it, for want of events or a clock.
  std::vector<Skipped> skipped;  // Every check that was not made, the shortfall's too, by reason.
  bool is_past_limit = false;
};

// Checks one match, as its events are pushed in. Each source's events must come in order of seq; how the
// sources interleave makes no difference to the findings. All names must be from one table, which must
// outlive it. One thread at a time may use it.
class MatchVerifier {
 public:
  using Place = std::size_t;

  // `on_finding` is called as soon as a finding is certain.
  MatchVerifier(std::string match, VerifyOptions options, std::function<void(Finding)> on_finding);
  MatchVerifier(MatchVerifier&&) noexcept;
  MatchVerifier& operator=(MatchVerifier&&) noexcept;
  ~MatchVerifier();

  // A source may appear at any time. The same name gives the same place.
  Place add_source(Name name);
  // An event at or before the source's latest seq is ignored. A source that goes past a limit of a model is
  // partial from there on, and its summary says why.
  void feed(Place place, const Event& event);
  void feed(Name source, const Event& event) { feed(add_source(source), event); }

  // True if there are sources, and each has stopped.
  bool all_stopped() const;

  // Three optional aids for a caller that knows the sources and chooses which to read. They change no
  // finding, and without them one side's records wait in memory for the other's.
  void seal();                       // No more sources will be added.
  void close(Place place);           // No more of its events will come.
  bool is_ahead(Place place) const;  // It is a client that has run ahead of its server.
  const SourceStatus& status(Place place) const;

  // Hands out the findings that only the end can show. The sources are sorted by name. Call it once, last.
  std::vector<SourceSummary> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight::replay
