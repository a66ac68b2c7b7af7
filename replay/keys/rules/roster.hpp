#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <vector>

#include "replay/keys/rules/check.hpp"

namespace hindsight::replay {

// Something that a server did under a client's key. `index` is as that client counts.
struct ServerAct {
  enum class Kind : std::uint8_t { accepted, refused, applied, got_data, started, ended, interrupted };

  Kind kind{};
  Name server{};
  Seq seq = 0;
  double time = 0;
  KeyIndex index = 0;
  // For an activation that the server began: its own key, in place of `index`.
  Key server_key = 0;
  Name actor{};
  Name what{};  // The ability or effect.
  SmallVector<Modifier, 1> modifiers{};
  // For a verdict. The key of an ability that was granted under another net policy is the server's own.
  bool is_predicted_ability = true;
  // For a refusal, or an end that is the server's own cancel: the activation used no data that came at or
  // after this event.
  Seq cut_off_from = 0;

  bool is_verdict() const { return kind == Kind::accepted || kind == Kind::refused; }
};

// One side of a match as the rules on keys see it: a source, or a client that a server has named and that may
// yet appear.
struct Side {
  Side(const CheckedMatch& match, CheckedSource& its_source, fact::Observer& observer)
      : source(&its_source),
        model(its_source.name, its_source.status(), observer),
        check(match, its_source, model) {}
  Side(Side&&) = delete;

  Name name() const { return model.name(); }
  const SourceStatus& status() const { return model.status(); }

  // A server counts laps by the keys that reach it. It can be trusted to agree with the client about this one
  // unless half a lap has ever gone by with no verdict.
  bool is_in_step(KeyIndex index) const {
    const KeyIndex known =
        std::max(newest_answered.value_or(model.keys().clock().first()), start_of_run(index));
    return !out_of_step && !has_lapped(index) && index - known <= kHalfLap;
  }
  // Whether a server's record of this index is of the same issue.
  bool can_pair(KeyIndex index) const { return !model.keys().went_back() && is_in_step(index); }
  bool has_lapped(KeyIndex index) const { return model.keys().clock().newest() - index > kLap; }
  // Whether a server is so far past the key that it will say no more of it.
  bool is_long_served(KeyIndex index) const { return newest_served.value_or(index) - index > kHalfLap; }

  CheckedSource* source;
  SourceModel model;
  Check check;

  // The rest is for a client.
  bool out_of_step = false;
  std::optional<KeyIndex> newest_answered;
  std::optional<KeyIndex> newest_served;  // The newest of its keys that a server has acted under.
  std::size_t unpaired_verdicts = 0;
  std::vector<KeyIndex> world_ends;  // Its newest key at the end of each world that had keys.

  struct Naming {
    Side* server = nullptr;
    Seq seq = 0;
    double time = 0;
  };
  std::vector<Naming> named_by;  // Each server's first mention of it.

  // Acts that came before the client's first key, each with the first that its server saw.
  CountedVector<std::pair<ServerAct, KeyIndex>> early_acts;
  bool lost_acts = false;  // Some of those were dropped, so its keys cannot be paired.

  // A finding that rests on both sides meaning the same key by a number, until the end shows that they do.
  struct Held {
    Side* blamed = nullptr;
    const RuleInfo* rule = nullptr;
    Report report;
  };
  CountedVector<Held> held;

 private:
  static KeyIndex start_of_run(KeyIndex index) {
    return run_of(index) == 0 ? std::numeric_limits<KeyIndex>::min() : run_of(index) * kRunLength;
  }
};

inline constexpr std::string_view kSeveralServersAndLaps = "had several servers and more than 16,383 keys";

// Who is in a match, and who may still have something to say. The rules that compare two sides ask it whether
// a record is worth keeping, which is what keeps their memory flat.
class Roster {
 public:
  explicit Roster(CheckedMatch& match) : match_(&match) {}

  // Sides must be added in the order of CheckedMatch::sources.
  void add(Side& side);

  const std::vector<Side*>& sides() const { return sides_; }
  Side& at(std::size_t place) const { return *sides_[place]; }
  Side& side(Name name) const { return at(match_->places.at(name)); }

  // Whether more events that can be trusted may come from it.
  bool may_testify(const Side& side) const;
  // Whether a server may yet match a client's record, or the lack of a match may yet be a finding.
  bool worth_waiting_for_servers() {
    return !match_->sealed || count(kMaySpeak) != 0 ||
           (count(kWholeServer) != 0 && count(kBrokenServer) == 0);
  }
  bool has_server() { return count(kWholeServer) + count(kBrokenServer) != 0; }
  std::size_t clients() { return count(kClient); }
  bool has_both_sides() { return has_server() && count(kClient) != 0; }
  // Whether it matters which server a client played with. One whose start is missing is compared with nobody.
  bool has_several_servers() { return count(kStartedServer) > 1 || !match_->pruned.empty(); }

  // Whether a record may go once the sides that are known to play together have no more use for it.
  bool can_trust_partners() const { return match_->partners_known || match_->can_read_again; }
  bool knows_all_partners() const { return match_->partners_known; }
  bool has_backlog() const { return match_->has_backlog; }
  bool can_read_again() const { return match_->can_read_again; }
  // A comparison needs what has been forgotten. Returns true if the match will be read again to make it.
  bool lose_step() { return match_->lost_step = match_->can_read_again; }
  // As lose_step(), but the sides go on being compared. If the comparison is made after all, take_back()
  // spares the reading.
  bool put_off() {
    if (match_->can_read_again) ++match_->put_off;
    return match_->can_read_again;
  }
  void take_back() { --match_->put_off; }

  // Reports what was found by pairing one of the client's keys with a server's. If either counter may start
  // again unknown to the other, it waits for release(). `report.seq` must be set.
  void report_paired(Side& client, Side& blamed, const RuleInfo& rule, Report report);

  // The rest is for when no more events will come.

  // Whether every server's recording is whole.
  bool servers_are_whole();
  // Whether it has had answers and no server names it, while a server names a client that is no source.
  bool is_misnamed(const Side& client);
  // Why the client's keys cannot be paired with a server's, as for Skipped. Empty if they can.
  std::string_view obstacle_to_pairing(const Side& client);
  // Whether a server would have recorded it, had it acted under this key. If the reason why not is this key's
  // own, it notes that the rule was skipped.
  bool silence_is_proof(Side& client, const RuleInfo& rule, KeyIndex index);
  // Reports what report_paired() has held, unless there is an obstacle.
  void release(Side& client);

 private:
  // What a source may be counted as.
  enum Standing : std::uint8_t {
    kClient,
    kWholeServer,
    kBrokenServer,
    kStartedServer,
    kNoRole,
    kMaySpeak,  // It is no client, and may testify.
    kStranger,  // A server has named it, and it is no source.
    kStandings,
  };

  std::size_t count(Standing standing) {
    if (!match_->changed.empty()) count_changes();
    return counts_[standing];
  }
  void count_changes();
  std::bitset<kStandings> standings_of(const CheckedSource& source) const;

  CheckedMatch* match_;
  std::vector<Side*> sides_;
  std::vector<std::bitset<kStandings>> counted_as_;  // By place.
  std::array<std::size_t, kStandings> counts_{};
};

}  // namespace hindsight::replay
