#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "replay/keys/model/source_model.hpp"
#include "replay/keys/rules/check.hpp"

namespace hindsight::replay {

// Something that a server did under a client's key. `index` is as that client counts.
struct ServerAct {
  enum class Kind : std::uint8_t { accepted, refused, applied };

  Kind kind{};
  Name server{};
  Seq seq = 0;
  KeyIndex index = 0;
  Name actor{};
  Name what{};  // The ability or effect.
};

// A source of the match, or a client that a server has named and that may yet appear.
struct Party {
  Party(Name name, std::size_t its_place, const MatchSetting& setting, fact::Observer& observer)
      : place(its_place), model(name, setting.options.profile, observer), check(setting, model) {}
  Party(const Party&) = delete;
  Party& operator=(const Party&) = delete;
  ~Party() = default;

  Name name() const { return model.name(); }

  // A server counts laps by the keys that reach it. It can be trusted to agree with the client about this one
  // unless half a lap has ever gone by with no verdict.
  bool is_in_step(KeyIndex index) const {
    return !out_of_step && !has_lapped(index) &&
           index - newest_answered.value_or(model.keys().clock().first()) <= kHalfLap;
  }
  bool has_lapped(KeyIndex index) const { return model.keys().clock().newest() - index > kLap; }

  std::size_t place;
  SourceModel model;
  Check check;
  bool present = false;
  bool closed = false;  // No more of its events will come.

  // The rest is for a client.
  bool out_of_step = false;
  std::optional<KeyIndex> newest_answered;
  std::optional<KeyIndex> newest_served;  // The newest of its keys that a server has acted under.
  std::size_t unpaired_verdicts = 0;
  Name first_server{};
  bool has_several_servers = false;
  // Acts that came before the client's first key, each with the first that its server saw.
  std::vector<std::pair<ServerAct, KeyIndex>> early_acts;
};

// Who is in a match, and who may still have something to say. The rules that compare two sides ask it whether
// a record is worth keeping, which is what keeps their memory flat.
class Roster {
 public:
  void add(Party& party);
  // No more sources will appear.
  void seal();
  // Call when a party appears, or when its role, or whether it is partial, stopped or closed, has changed.
  void note_change() { worth_waiting_.reset(); }

  const std::vector<Party*>& parties() const { return parties_; }
  Party& at(std::size_t place) const { return *parties_[place]; }
  Party* find(Name name) const;
  Party& party(Name name) const { return *find(name); }

  // Whether more events that can be trusted may come from it.
  bool may_testify(const Party& party) const;
  // Whether a server may yet match a client's record, or the lack of a match may yet be a finding.
  bool worth_waiting_for_servers() { return worth_waiting_ ? *worth_waiting_ : weigh_servers(); }
  // At the end: whether a server would have recorded it, had it acted under this key.
  bool silence_is_proof(const Party& client, KeyIndex index);

 private:
  bool weigh_servers();

  std::vector<Party*> parties_;
  NameMap<Party*> by_name_;
  bool sealed_ = false;
  std::optional<bool> worth_waiting_;
  bool servers_whole_ = false;
};

}  // namespace hindsight::replay
