#pragma once

#include <limits>
#include <map>
#include <memory>
#include <utility>

#include "replay/export/activation_row.hpp"
#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

inline constexpr KeyIndex kBeforeAllKeys = std::numeric_limits<KeyIndex>::min() / 4;
inline constexpr KeyIndex kAfterAllKeys = std::numeric_limits<KeyIndex>::max() / 4;

// Reads one client only as far as a server's verdicts call for, and hands over the row of each request once
// neither side can add to it. Indexes are as the client counts. Any call throws Error if the client goes past
// a limit of replay.
class ClientRequests final : fact::Observer {
 public:
  // The match and the sink must outlive it.
  ClientRequests(const Match& match, std::size_t source, const RowSink& sink);

  // Gives the verdict to the request under that key. Returns false if none is waiting for one.
  bool answer(KeyIndex index, Name ability, const ServerVerdict& verdict);
  // The same for the oldest request with no key that was made after the request under `after`, and before the
  // one under `before`.
  bool answer_keyless(KeyIndex after, KeyIndex before, Name ability, const ServerVerdict& verdict);
  // No server will answer a request before that key.
  void give_up_before(KeyIndex index);
  // Reads the rest, and frees all but the rows that a server may yet answer.
  void read_to_end();

  // The index of the client's first key, if it has any.
  std::optional<KeyIndex> first_index();
  // Among the requests read so far, the first after the latest answered one that has this number and ability.
  std::optional<KeyIndex> find_unanswered(Key key, Name ability) const;
  // Its counter has gone back with no end of a world, so an index may stand for two keys.
  bool went_back() const { return went_back_; }

 private:
  struct Pending {
    ActivationRow row;
    KeyIndex index = 0;
    bool is_timed = true;  // False if only its verdict was recorded.
    bool caught_up = false;
    bool awaits_client = false;
    bool awaits_server = false;
  };
  // Twice the index of a request's key; for one with no key, one more than the keyed request's before it.
  // Then the id of its ability.
  using Turn = std::pair<KeyIndex, std::uint32_t>;

  void on(const fact::Verdict& verdict) override;
  void on(const fact::Resolved& resolved) override;
  void on(const fact::Swept& swept) override;
  void on(const fact::Orphaned& orphaned) override;
  void on(const fact::Reissued& reissued) override;
  using fact::Observer::on;

  // Returns false at the end.
  bool read_event();
  void take(const event::ActivationRequested& requested);
  Pending& add(Name actor, Name ability, const Issue* issue);
  template <class Visit>
  void for_each_under(const Issue& issue, Visit visit);
  std::optional<double> seconds_since(const Pending& pending) const;
  bool answer_at(const Turn& turn, const ServerVerdict& verdict);
  // The client will hear no more of the requests under that key that `is_over` picks.
  template <class IsOver>
  void stop_listening(Key key, IsOver is_over);
  void stop_listening_to_all();
  void hand_over_if_done(Seq seq);

  const Match* match_;
  std::size_t source_;
  const RowSink* sink_;
  std::unique_ptr<EventCursor> events_;  // These two are null once it has been read.
  std::unique_ptr<ReplayedSource> replayed_;

  std::map<Seq, Pending> rows_;
  std::multimap<Key, Seq> awaiting_client_;
  std::multimap<Turn, Seq> awaiting_server_;
  std::optional<KeyIndex> first_index_;
  KeyIndex newest_requested_ = kBeforeAllKeys;
  KeyIndex newest_answered_ = kBeforeAllKeys;
  KeyIndex given_up_before_ = kBeforeAllKeys;
  bool went_back_ = false;
};

}  // namespace hindsight::replay
