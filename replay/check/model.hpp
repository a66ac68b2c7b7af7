#pragma once

#include <deque>
#include <functional>

#include "replay/check/finding.hpp"
#include "replay/check/source_start.hpp"
#include "replay/check/source_stream.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/match/name_map.hpp"

namespace hindsight::replay {

// A source of the match that is being checked, or a name that another source has used for one.
struct CheckedSource {
  Name name;
  std::size_t place = 0;  // In CheckedMatch::sources.
  SourceStream stream;
  bool present = false;  // It is a source, and not only a name.
  bool closed = false;   // No more of its events will come.
  bool changed = false;  // It is in CheckedMatch::changed.
  // The places of the clients that it has named as a server, and of the servers that have named it.
  CountedVector<std::size_t> partners{};
  std::vector<Skipped> skipped{};
  SourceStart start{};

  const SourceStatus& status() const { return stream.status(); }
};

// What the models share of one match.
struct CheckedMatch {
  std::string name;
  VerifyOptions options;
  std::function<void(Finding)> on_finding;
  std::deque<CheckedSource, CountingAllocator<CheckedSource>> sources{};
  NameMap<std::size_t> places{};
  std::size_t present = 0;      // How many of `sources` are present.
  bool sealed = false;          // No more sources will appear.
  bool partners_known = false;  // No source will name a client that is not yet its partner.
  bool can_read_again = false;  // As MatchVerifier::allow_losing_step().
  bool lost_step = false;       // The two sides are no longer compared, and only another reading can do it.
  // How many comparisons another reading may be able to make. The others go on meanwhile.
  std::size_t put_off = 0;
  bool has_ticks = false;      // Then two clients may be peers, which must be read in step too.
  bool outran_window = false;  // A source's ticks were forgotten before another's came, which may be a peer.
  bool has_backlog = false;    // As MatchVerifier::begin_backlog().
  // The sources that have appeared, been named, taken a role, or become partial, stopped or closed, since a
  // model last took them from here.
  std::vector<CheckedSource*> changed{};
  // The sources that were pruned from it. Any of them may have been a server.
  std::vector<Name> pruned{};

  void note_change(CheckedSource& source) {
    if (!std::exchange(source.changed, true)) changed.push_back(&source);
  }

  // Returns false if they were partners already.
  static bool make_partners(CheckedSource& server, CheckedSource& client) {
    if (std::ranges::find(client.partners, server.place) != client.partners.end()) return false;
    client.partners.push_back(server.place);
    server.partners.push_back(client.place);
    return true;
  }

  // Adds it, as not yet present, if it is new.
  CheckedSource& source_named(Name source) {
    const auto [known, is_new] = places.try_emplace(source, sources.size());
    if (is_new) sources.push_back({source, known->second, SourceStream(options.profile)});
    return sources[known->second];
  }
};

enum class Pace : std::uint8_t {
  level,
  ahead,   // Reading more of it before the others would only pile up records.
  behind,  // Others' records are piling up for it, so it must be read even if another model finds it ahead.
};

// One way of judging a match, such as prediction by keys. It brings its own fold over the events, its own
// rules and its own pacing. replay/verify/match_verifier.cpp lists the models, and makes one of each for a
// match.
class Model {
 public:
  Model() = default;
  Model(Model&&) = delete;
  virtual ~Model() = default;

  // The source's stream has just taken the event, and `step` is what it found. It may throw PastLimit.
  virtual void feed(CheckedSource& source, const Event& event, const StreamStep& step) = 0;
  // How far the client has been read, beside the sources that it is compared with.
  virtual Pace pace_of(const CheckedSource& /*client*/) const { return Pace::level; }
  // The match is being set aside, so this is the last chance to report what is certain.
  virtual void abandon() {}
  // All events that were at hand have been fed.
  virtual void end_backlog() {}
  // The source has stopped or been closed, so most of what is kept of it can go.
  virtual void retire(CheckedSource& /*source*/) {}
  // It reports what only the end can show. Other sources may still be fed afterwards, and it be called again.
  virtual void finish() {}
};

}  // namespace hindsight::replay
