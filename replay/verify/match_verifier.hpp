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
#include "replay/verify/source_summary.hpp"

namespace hindsight::replay {

// Every rule of every model, errors first.
std::span<const RuleInfo* const> all_rules();
// Throws Error if there is no such rule.
const RuleInfo& rule_named(std::string_view name);

// Checks one match, as its events are pushed in. Each source's events must come in order of seq; how the
// sources interleave makes no difference to the findings, unless one is thousands of sync labels or ticks
// ahead. All names must be from one table, which must outlive it. One thread at a time may use it.
class MatchVerifier {
 public:
  using Place = std::size_t;

  // `on_finding` is called as soon as a finding is certain, except that a sealed verifier keeps those on
  // ticks until the end, to count their repeats. If the table of `names` is given, it counts against the
  // match's budget.
  MatchVerifier(std::string match, VerifyOptions options, std::function<void(Finding)> on_finding,
                const Names* names = nullptr);
  MatchVerifier(MatchVerifier&&) noexcept;
  MatchVerifier& operator=(MatchVerifier&&) noexcept;
  ~MatchVerifier();

  // A source may appear at any time. The same name gives the same place.
  Place add_source(Name name);
  // The match had this source too, and it was pruned. Say so before any event is fed.
  void add_pruned_source(Name name);
  // An event at or before the source's latest seq is ignored. A source that goes past a limit of a model is
  // partial from there on, and its summary says why.
  void feed(Place place, const Event& event);
  void feed(Name source, const Event& event) { feed(add_source(source), event); }

  // A match that needs more memory than its budget is set aside: all that was kept of it is freed, each of
  // its sources is past a limit, and there is no use in feeding more. This says why, or is empty.
  const std::string& why_set_aside() const;
  void set_aside(const std::string& why);
  // About how many bytes it holds.
  std::uint64_t memory() const;

  // Optional aids for a caller that knows the sources and chooses which to read. They change no finding, and
  // without them one side's records wait in memory for the other's.
  void seal();  // No more sources will be added.
  bool is_sealed() const;
  void close(Place place);           // No more of its events will come.
  bool is_ahead(Place place) const;  // It is a client that has run ahead of its server or its peers.
  bool may_have_peers() const;       // A client can be ahead even when no server is left to read.
  const SourceStatus& status(Place place) const;
  void expect_naming(Place server, Place client);  // Some event of the server names that client.
  void expect_no_other_namings();                  // If there are several servers, all have been told of.

  // Between these, more events are at hand, so the verifier does not tire of waiting for any of them.
  void begin_backlog();
  void end_backlog();

  // For a caller that cannot keep the sides in step, but can read the match again. When one gets far ahead,
  // the verifier then drops what waits for the other, and stops comparing the two. It must not be sealed.
  void allow_losing_step();
  // That has happened, or single comparisons were put off, and there are two sides to compare: a new verifier
  // must read the match in step.
  bool has_lost_step() const;

  // Hands out the findings that only the end can show. The sources are sorted by name. Unless it is sealed,
  // new sources may be fed afterwards. The next call then judges them all, and may repeat a finding.
  std::vector<SourceSummary> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight::replay
