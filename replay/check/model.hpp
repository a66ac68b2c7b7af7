#pragma once

#include <deque>
#include <functional>

#include "replay/check/finding.hpp"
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
  std::vector<Skipped> skipped{};

  const SourceStatus& status() const { return stream.status(); }
};

// What the models share of one match.
struct CheckedMatch {
  std::string name;
  VerifyOptions options;
  std::function<void(Finding)> on_finding;
  std::deque<CheckedSource> sources{};
  NameMap<std::size_t> places{};
  bool sealed = false;  // No more sources will appear.
  // Rises when the match is sealed, and when a source appears, takes a role, or becomes partial, stopped or
  // closed.
  std::uint64_t changes = 0;

  // Adds it, as not yet present, if it is new.
  CheckedSource& source_named(Name source) {
    const auto [known, is_new] = places.try_emplace(source, sources.size());
    if (is_new) sources.push_back({source, known->second, SourceStream(options.profile)});
    return sources[known->second];
  }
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
  // Whether reading more of this client before its servers would only pile up records.
  virtual bool is_ahead(const CheckedSource& /*client*/) const { return false; }
  // No more events will come. It reports what only the end can show.
  virtual void finish() {}
};

}  // namespace hindsight::replay
