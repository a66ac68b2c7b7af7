#pragma once

#include <algorithm>
#include <optional>

#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

class EndMismatch {
 public:
  static constexpr RuleInfo kInfo{
      .name = "end-mismatch",
      .severity = Severity::warning,
      .needs = Needs::both_sides,
      .uses_clock = true,
      .fires_when =
          "An activation ended on one side, and ran for more than 5 seconds (`--timeout`) longer on the "
          "other. Each side's run is timed on its own clock, and counts only for as long as the side that "
          "ended stayed in that world.",
      .cause = "an end or a cancel was not sent to the other side, or was ignored there",
      .help = "replicate every end and cancel of an ability that runs on both sides",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"ability_started","actor":"hero","ability":"beam","key":1}
{"source":"alice","type":"ability_ended","actor":"hero","ability":"beam","key":1,"cancelled":true,"frame":60,"time":1}
{"source":"alice","type":"source_stopped","frame":3600,"time":60}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"ability_started","client":"alice","actor":"hero","ability":"beam","key":1}
{"source":"server","type":"source_stopped","frame":3600,"time":60}
)"};

  using Hears = List<event::WorldEnded, fact::Started, fact::Ended, fact::Interrupted, ServerAct>;

  void on(Roster&, Side& side, const event::WorldEnded& ended) {
    departures_[{side.name(), ended.client}].push_back(mark_of(side));
  }

  void on(Roster& roster, Side& side, const fact::Started& started) {
    const event::AbilityStarted& event = started.event;
    const KeyId key = side.model.subject();
    if (!side.status().is_client() || event.key == 0 || (!event.server_key && !side.can_pair(key.index)))
      return;
    const NameTuple id = id_of(side, event.actor, event.ability, event.server_key ? event.key : 0, key.index);
    if (roster.worth_waiting_for_servers() || pairs_.contains(id))
      start(roster, id, &Pair::client, event.actor, mark_of(side));
  }

  void on(Roster& roster, Side& side, const fact::Ended& ended) {
    if (ended.activation != nullptr) stop_on_client(roster, side, ended.id, *ended.activation, State::ended);
  }

  void on(Roster& roster, Side& side, const fact::Interrupted& interrupted) {
    stop_on_client(roster, side, interrupted.id, interrupted.activation, State::interrupted);
  }

  void on(Roster& roster, Side& client, const ServerAct& act) {
    using Kind = ServerAct::Kind;
    if (act.kind == Kind::applied || act.kind == Kind::got_data || act.kind == Kind::accepted) return;
    const NameTuple id = id_of(client, act.actor, act.what, act.server_key, act.index);
    const Mark mark{act.server, act.seq, act.time};
    if (act.kind == Kind::started || act.kind == Kind::refused) {
      if (!roster.may_testify(client) && !pairs_.contains(id)) return;
      start(roster, id, &Pair::server, {}, mark);
    }
    if (act.kind != Kind::started)
      stop(roster, id, &Pair::server, mark, act.kind == Kind::ended ? State::ended : State::interrupted);
  }

  std::size_t unpaired() const { return pairs_.size(); }

  void finish(Roster& roster) {
    auto suspects = suspects_;
    for (auto& [id, pair] : pairs_) {
      for (Run* run : {&pair.client, &pair.server}) {
        if (run->state != State::running) continue;
        // A source that has lost events may have lost the end.
        const Side& side = roster.side(run->began.source);
        run->last = side.status().partial ? run->began : mark_of(side);
      }
      if (differs(roster, id, pair)) suspects.emplace_back(id, pair);
    }
    std::ranges::sort(suspects, {}, [](const auto& each) {
      return std::tuple(each.first.first.text(), each.second.client.began.seq);
    });
    for (const auto& [id, pair] : suspects) {
      if (is_proven(roster, id, pair)) report(roster, id, pair);
    }
  }

 private:
  enum class State : std::uint8_t { unseen, running, ended, interrupted };

  struct Mark {
    Name source{};
    Seq seq = 0;
    double time = 0;
  };

  // One side's run of an activation. Unless it ended, `last` is only how far it is known to have run.
  struct Run {
    State state = State::unseen;
    Mark began;
    Mark last;

    double seconds() const { return last.time - began.time; }
    bool is_over() const { return state == State::ended || state == State::interrupted; }
  };

  struct Pair {
    Name actor{};
    Run client{};
    Run server{};
    bool is_ambiguous = false;  // A side ran the ability twice under the one key.
    // For a server's key: how far the client's keys had got when the first of the runs began, if that is
    // known.
    std::optional<KeyIndex> began_near{};

    bool has_both_runs() const { return client.state != State::unseen && server.state != State::unseen; }
  };

  // A client's key is counted by its index. A server's has only its number, and the actor tells it apart.
  static NameTuple id_of(const Side& client, Name actor, Name ability, Key server_key, KeyIndex index) {
    return server_key != 0 ? NameTuple{client.name(), ability, actor, server_key}
                           : NameTuple{client.name(), ability, {}, index};
  }

  static Mark mark_of(const Side& side) { return {side.name(), side.status().seq, side.status().time}; }

  void start(Roster& roster, const NameTuple& id, Run Pair::* side, Name actor, const Mark& mark) {
    purge_.when_due(pairs_,
                    [&](const auto& entry) { return is_hopeless(roster, entry.first, entry.second); });
    Side& client = roster.side(id.first);
    const auto [place, is_new] = pairs_.try_emplace(id);
    Pair& pair = place->second;
    if (id.third && (is_new || is_left_behind(client, pair))) pair = {.began_near = newest_key(client, side)};
    if (actor) pair.actor = actor;
    const bool was_skipped = pair.is_ambiguous && pair.has_both_runs();
    pair.is_ambiguous |= (pair.*side).state != State::unseen;
    pair.*side = {State::running, mark, mark};
    if (pair.is_ambiguous && pair.has_both_runs() && !was_skipped)
      client.check.skip(kInfo, "ran an ability twice under one key", 0);
  }

  // The newest of the client's keys that a side has met. It is not known for each of several servers.
  static std::optional<KeyIndex> newest_key(const Side& client, Run Pair::* side) {
    const KeyClock& clock = client.model.keys().clock();
    if (!clock.started() || client.named_by.size() > 1) return std::nullopt;
    return side == &Pair::client ? std::optional(clock.newest()) : client.newest_served;
  }

  // Whether only one side ran it under a server's key, and the other has since gone far past that moment. A
  // server's keys are not counted in laps, so the client's have to tell.
  static bool is_left_behind(const Side& client, const Pair& pair) {
    // A client hears of a server's run long before it hears the answers to this many later keys.
    constexpr KeyIndex kAnswersToHear = 256;
    if (!pair.began_near || pair.has_both_runs() || client.model.keys().went_back()) return false;
    const KeyIndex then = *pair.began_near;
    if (pair.server.state == State::unseen) return client.is_long_served(then);
    return client.newest_answered > then + kAnswersToHear || client.has_lapped(then);
  }

  void stop_on_client(Roster& roster, Side& side, const ActivationId& id, const Activation& activation,
                      State state) {
    if (!side.status().is_client() || id.key == 0) return;
    stop(roster,
         id_of(side, id.actor, id.ability, activation.server_key ? id.key : 0, activation.key_id.index),
         &Pair::client, mark_of(side), state);
  }

  void stop(Roster& roster, const NameTuple& id, Run Pair::* side, const Mark& mark, State state) {
    const auto found = pairs_.find(id);
    if (found == pairs_.end() || (found->second.*side).state != State::running) return;
    Pair& pair = found->second;
    (pair.*side).state = state;
    (pair.*side).last = mark;
    if (!pair.client.is_over() || !pair.server.is_over()) return;
    if (differs(roster, id, pair))
      is_proven(roster, id, pair) ? report(roster, id, pair) : void(suspects_.emplace_back(id, pair));
    pairs_.erase(found);
  }

  // Whether the other side's run will never be heard of.
  static bool is_hopeless(Roster& roster, const NameTuple& id, const Pair& pair) {
    const Side& client = roster.side(id.first);
    const bool by_index = !id.third;
    if (is_left_behind(client, pair)) return true;
    if (pair.client.state == State::unseen)
      return !roster.may_testify(client) || (by_index && client.has_lapped(id.number));
    return pair.server.state == State::unseen &&
           (!roster.worth_waiting_for_servers() || (by_index && client.is_long_served(id.number)));
  }

  static bool differs(const Roster& roster, const NameTuple& id, const Pair& pair) {
    if (pair.is_ambiguous || !pair.has_both_runs()) return false;
    const auto outlasts = [&](const Run& longer, const Run& shorter) {
      return shorter.state == State::ended && shorter.seconds() >= 0 &&
             roster.side(id.first).check.is_past_timeout(longer.seconds() - shorter.seconds());
    };
    return outlasts(pair.client, pair.server) || outlasts(pair.server, pair.client);
  }

  // Whether both sides have clocks, and the one that ended first did not simply leave. It can only become
  // true.
  bool is_proven(const Roster& roster, const NameTuple& id, const Pair& pair) const {
    const Run& shorter = pair.client.seconds() < pair.server.seconds() ? pair.client : pair.server;
    const Side& side = roster.side(shorter.began.source);
    double stayed_until = side.status().time;
    for (const Name client : {Name(), id.first}) {
      const CountedVector<Mark>* ends = find_in(departures_, NameTuple{side.name(), client});
      if (ends == nullptr) continue;
      const auto next = std::ranges::upper_bound(*ends, shorter.last.seq, {}, &Mark::seq);
      if (next != ends->end()) stayed_until = std::min(stayed_until, next->time);
    }
    return roster.side(pair.client.began.source).status().has_clock &&
           roster.side(pair.server.began.source).status().has_clock &&
           side.check.is_past_timeout(stayed_until - shorter.last.time);
  }

  static void report(Roster& roster, const NameTuple& id, const Pair& pair) {
    const auto length = [](const Run& run) {
      return fmt::format("{}{:.1f} s", run.state == State::ended ? "" : "at least ", run.seconds());
    };
    Side& client = roster.side(id.first);
    const bool server_key = static_cast<bool>(id.third);
    const Concern about =
        server_key ? key_concern(static_cast<Key>(id.number)) : key_concern(KeyId{id.first, id.number});
    const Name server = pair.server.began.source;
    const Mark& at = pair.client.state == State::ended ? pair.client.last : pair.client.began;
    roster.report_paired(
        client, client, kInfo,
        {.seq = at.seq,
         .time = at.time,
         .about = about,
         .actor = pair.actor,
         .concerns = {.ability = id.second},
         .message = fmt::format("{}{} ran for {} on the client and {} on the server", id.second.text(),
                                under_key(static_cast<Key>(about.number), server_key), length(pair.client),
                                length(pair.server)),
         .evidence = {pair.client.began.seq,
                      pair.client.last.seq,
                      {server, pair.server.began.seq},
                      {server, pair.server.last.seq}}});
  }

  TupleMap<Pair> pairs_;
  CountedVector<std::pair<NameTuple, Pair>> suspects_;  // They differ, and are not yet proven.
  TupleMap<CountedVector<Mark>> departures_;  // Ends of worlds, by source and any client that they name.
  Purge purge_;
};

}  // namespace hindsight::replay::rules
