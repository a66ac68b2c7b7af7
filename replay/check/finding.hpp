#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hindsight/events.hpp>

#include "base/text/timestamp.hpp"
#include "replay/check/concerns.hpp"

namespace hindsight::replay {

enum class Severity : std::uint8_t { error, warning };

// What a rule must have seen of a source before it may judge it.
enum class Needs : std::uint8_t {
  nothing,
  every_verdict,  // Requests, verdicts and catch-ups, with no gap.
  every_event,    // It reasons from something not having happened.
  both_sides,     // Every event, of a client and of a server.
};

// The way of predicting that a rule judges. It has nothing to say of a source that predicts only the other
// way.
enum class Judges : std::uint8_t { keys, ticks, any_recording };

// All that people are told about a rule: by findings, by `hindsight rules` and in docs/rules.md.
struct RuleInfo {
  std::string_view name;
  Severity severity{};
  Needs needs{};
  Judges judges = Judges::keys;
  bool uses_clock = false;   // It cannot fire in a source whose time never moves.
  bool uses_frames = false;  // In a source whose frame never moves, it misses what is put right later.
  std::string_view fires_when;
  std::string_view cause;
  std::string_view help;
  std::string_view example;  // A trace that fires the rule.
};

// An event that a finding cites. Rules give the first two fields; narrate() fills in the rest.
struct Evidence {
  std::string source{};
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;
  std::string text{};    // "predicted dash_cost under key 1"
  std::string change{};  // "mana 100 -> 90"
  std::string site{};    // The game's file and line.
};

// The numbered thing that a finding is about, in the terms of its model.
struct Subject {
  std::string_view kind{};   // Such as kKeySubject. It names the field in JSON. Empty if there is no subject.
  std::uint64_t number = 0;  // As events spell it.
  std::string owner{};  // The client that numbered it. Empty for a server's key, or a tick that names none.
  std::int64_t index = 0;  // The number with its wraps counted in, as the finding's source counts.
  std::string timeline{};  // A tick's.
};

inline constexpr std::string_view kKeySubject = "key";
inline constexpr std::string_view kTickSubject = "tick";

// The same for every finding of one bug. Users keep these in baselines, so the way that one is made, and what
// each rule says that it concerns, must never change: docs/triage.md has both.
enum class Fingerprint : std::uint64_t {};

// A source's, by name and value. They are sorted, and no name comes twice.
using Labels = std::vector<std::pair<std::string, std::string>>;

// It owns its text, which is the user's own and not yet safe for a terminal.
struct Finding {
  const RuleInfo* rule = nullptr;
  Severity severity{};
  std::string match{};
  std::string source{};
  Seq seq = 0;
  Subject subject{};
  std::string actor{};
  std::string topic{};  // Tells apart findings of one rule at one event, such as two attributes.
  std::string message{};
  std::string cause{};  // The likely one.
  std::string help{};
  std::vector<Evidence> evidence{};
  std::string moment{};               // When it became certain, if that was not at an event: "frame 7 ended".
  std::string state{};                // What was wrong then: "mana is 90 and should be 100".
  std::vector<Evidence> related{};    // From narrate(): the other side's part in the key's story.
  std::vector<std::string> fields{};  // The paths of the first few fields in which two states differ, sorted.
  // How many later ticks were wrong in the same way. A live finding is sent before that is known, with 0.
  std::uint64_t repeats = 0;
  std::vector<Detail> details{};        // What it concerns, sorted by name.
  Labels labels{};                      // Its source's.
  double seconds = 0;                   // From its source's first event to its own.
  std::optional<WallTime> wall_time{};  // Of its event, if the source said when it started.

  // The same in every run, live or offline.
  std::string id() const;
  Fingerprint fingerprint() const;
  // What the fingerprint rests on, for people: "missing-rollback effect=dash_cost".
  std::string bug_name() const;
  // The prediction key that it is about, or 0.
  std::uint16_t key() const {
    return subject.kind == kKeySubject ? static_cast<std::uint16_t>(subject.number) : 0;
  }
};

// Checks that were not made of a source, for one reason.
struct Skipped {
  std::string reason;                  // Words that follow the source's name: "has no clock".
  std::vector<const RuleInfo*> rules;  // Empty if it is not known which rules would have had a say.
  std::uint64_t count = 0;             // How often the reason arose. 0 if it holds for the whole source.
};

// By match, source and seq, and then so that no two findings tie.
bool comes_before(const Finding& a, const Finding& b);
// Errors before warnings, and then as comes_before().
bool matters_more(const Finding& a, const Finding& b);

std::string_view to_string(Severity severity);
// 16 hex digits.
std::string to_string(Fingerprint fingerprint);
// None unless `text` is that.
std::optional<Fingerprint> parse_fingerprint(std::string_view text);

}  // namespace hindsight::replay
