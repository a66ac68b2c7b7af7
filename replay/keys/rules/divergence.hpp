#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "base/containers/queue.hpp"
#include "replay/keys/rules/observations.hpp"
#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

class Divergence {
 public:
  static constexpr RuleInfo kInfo{
      .name = "divergence",
      .severity = Severity::error,
      .needs = Needs::both_sides,
      .fires_when =
          "A client and the server observe different values for an actor under one `sync` label, while "
          "the client has no key waiting, has no predicted effect or removal live, and does not say that it "
          "is `ahead`. In a match with several servers, a "
          "client is compared only with those that name it.",
      .cause = "a change on the server was never replicated, or the client made one of its own",
      .help =
          "replicate every change that the server makes, and change nothing on a client except by prediction",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"state_observed","actor":"hero","attributes":{"mana":100},"sync":"round-1"}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"state_observed","actor":"hero","attributes":{"mana":90},"sync":"round-1"}
)"};

  using Hears = List<event::StateObserved, event::WorldEnded>;

  void on(Roster&, Side& side, const event::WorldEnded& ended) {
    if (!ended.client) ++worlds_ended_[side.name()];
  }

  void on(Roster& roster, Side& side, const event::StateObserved& observed) {
    if (observed.sync.empty()) return;
    const SourceModel& model = side.model;
    Observer& own = observer_for(side);
    Observation& entry = own.observations->add(observed, model.status().seq, model.status().time);
    if (const std::uint64_t* world = find_in(worlds_ended_, side.name())) entry.world = *world;
    entry.comparable = !observed.ahead && !model.has_predictions_in_flight();
    ++own.since_paired;
    if (own.is_client || observed.ahead) ++(entry.comparable ? own.comparable : own.in_flight);
    if (!own.unsure.empty()) release_if_overdue(roster, own);
    const auto& opposite = own.is_client ? servers_ : clients_;
    SmallVector<std::size_t, 4> ended;
    for (const std::size_t place : roster.has_several_servers() ? side.source->partners : opposite) {
      Observer* other = find(place);
      if (other == nullptr || other->is_client == own.is_client) continue;
      if (other->was_evicted) return void(roster.lose_step());
      if (!other->observations) continue;
      if (!pair_up(roster, own, entry, *other)) return;
      if (other->is_due_for_thinning()) ended.push_back(place);
    }
    for (const std::size_t place : ended) free_if_done(roster, place);
  }

  // A server has named a client for the first time, so what both have observed so far is due.
  void on_partners(Roster& roster, const Side& server, const Side& client) {
    Observer* own = find(client.source->place);
    Observer* other = find(server.source->place);
    if (own == nullptr || !own->is_client) return;
    if (other != nullptr && other == own->unsure_of) release(*own);
    if (!roster.has_several_servers()) return;
    if (!own->observations || own->paired_when_thinned != 0) return void(roster.lose_step());
    if (other == nullptr || !other->observations) return;
    if (own->observations->forgotten() != 0 && roster.lose_step()) return;
    for (Observation& entry : own->observations->remembered()) {
      if (!pair_up(roster, *own, entry, *other)) return;
    }
    if (own->is_due_for_thinning()) free_if_done(roster, client.source->place);
  }

  // Frees the observations of a side that has ended, and of its partners, once nobody can be compared with
  // them.
  void retire(Roster& roster, const Side& side) {
    if (!roster.can_trust_partners()) return;
    Observer* own = find(side.source->place);
    const bool is_news = own != nullptr && !std::exchange(own->has_ended, true);
    free_if_done(roster, side.source->place);
    for (const std::size_t partner : side.source->partners) free_if_done(roster, partner);
    if (is_news && own->observations && roster.can_read_again()) leave_behind(roster, *own);
  }

  void release_overdue(Roster& roster) {
    if (roster.has_several_servers()) return;
    for (const std::size_t place : clients_) {
      if (Observer& client = *find(place); !client.unsure.empty()) release_if_overdue(roster, client);
    }
  }

  // Each side's observations have a bound of their own, and leave_behind() minds those of ended sides.
  static std::size_t unpaired() { return 0; }

  void finish(Roster& roster) {
    if (!roster.has_server()) return;
    for (AcrossWorlds& each : across_worlds_) {
      if (roster.has_several_servers() && !are_partners(*each.client, *each.server)) continue;
      each.note_repeats();
      Check& check = each.client->side->check;
      if (each.repeats) {
        check.skip(kInfo, "observed a sync label that comes again in another world");
      } else {
        check.report(kInfo, each.report);
      }
    }
    for (const CountedPointer<Observer>& own : observers_) {
      if (!own) continue;
      Check& check = own->side->check;
      if (own->in_flight != 0)
        check.skip(kInfo, "observed a sync label while keys were in flight", own->in_flight);
      if (!roster.has_several_servers()) release(*own);
      if (own->comparable != 0 && roster.has_several_servers() && own->side->source->partners.empty()) {
        check.skip(kInfo, "observed a sync label, and none of the match's servers names it", own->comparable);
      } else if (own->comparable != own->paired) {
        check.skip(kInfo, "observed a sync label that no server's matches", own->comparable - own->paired);
      }
    }
  }

  bool has_server_labels() const { return !servers_.empty(); }

  // Whether the client has observed much that the server has yet to, or the other way round.
  Pace pace_of(const Side& client) const {
    constexpr std::size_t kLead = 256;
    const Observer* own = find(client.source->place);
    if (own == nullptr) return Pace::level;
    if (own->since_paired > kLead) return Pace::ahead;
    return servers_.size() == 1 && find(servers_.front())->since_paired > kLead ? Pace::behind : Pace::level;
  }

 private:
  // A side that has observed under a label.
  struct Observer {
    // How far one side has got with another, by the numbers of its observations.
    struct Reach {
      std::uint64_t paired = 0;   // The newest that was paired.
      std::uint64_t put_off = 0;  // The first whose counterpart may have been forgotten before it came, or 0.
    };
    struct Step {
      const Observer* server = nullptr;
      Reach on_client{};
      Reach on_server{};
    };

    Side* side = nullptr;
    bool is_client = false;
    bool has_ended = false;
    bool was_evicted = false;  // Its observations were freed though a side that came later could want them.
    CountedPointer<Observations> observations = make_counted<Observations>();  // Null once they are freed.
    std::size_t since_paired = 0;
    std::size_t left_behind = 0;  // Its share of left_behind_.

    std::uint64_t in_flight =
        0;  // Those that were marked `ahead`, or came while a client had predictions pending.

    // The rest is for a client.
    std::uint64_t comparable = 0;  // The others.
    std::uint64_t paired = 0;      // Those of them that a server has matched.
    std::uint64_t paired_when_thinned = 0;
    // Its differences from the only server so far, which has yet to name it, and the time of the first.
    CountedVector<Report> unsure;
    const Observer* unsure_of = nullptr;
    double unsure_since = 0;
    bool dropped_unsure = false;  // There were too many to keep, so the rest were put off.
    SmallVector<Step, 1> steps;

    // Waiting until half have been paired keeps the cost of thinning constant for each.
    bool is_due_for_thinning() const {
      return is_client && has_ended && observations && side->source->partners.size() <= 1 &&
             2 * (paired - paired_when_thinned) >= observations->remembered().size();
    }

    Step& step_with(const Observer& server) {
      for (Step& step : steps) {
        if (step.server == &server) return step;
      }
      return steps.emplace_back(Step{&server});
    }
  };

  // The sides have ended different numbers of worlds, so a difference counts only if its label is not used
  // again.
  struct AcrossWorlds {
    const Observer* client = nullptr;
    const Observer* server = nullptr;
    Observation observation;
    Report report;
    bool repeats = false;

    void note_repeats() {
      for (const Observer* each : {client, server})
        repeats = repeats || (each->observations && each->observations->repeats(observation));
    }
  };

  Observer* find(std::size_t place) const {
    return place < observers_.size() ? observers_[place].get() : nullptr;
  }

  Observer& observer_for(Side& side) {
    const std::size_t place = side.source->place;
    if (Observer* known = find(place)) return *known;
    if (observers_.size() <= place) observers_.resize(place + 1);
    Observer& added = *(observers_[place] = make_counted<Observer>());
    added.side = &side;
    added.is_client = side.status().is_client();
    (added.is_client ? clients_ : servers_).push_back(place);
    return added;
  }

  // Compares an observation with the other side's of that label. Returns false if it leaves that to a
  // second reading, since the two are so far apart that reading them in step might give another answer.
  bool pair_up(Roster& roster, Observer& own, Observation& entry, Observer& other) {
    // Reading in step never lets a side get this many observations ahead.
    constexpr std::uint64_t kLongestStride = 2048;
    Observer::Step& step = own.is_client ? own.step_with(other) : other.step_with(own);
    Observer::Reach& own_at = own.is_client ? step.on_client : step.on_server;
    Observer::Reach& other_at = own.is_client ? step.on_server : step.on_client;
    const std::uint64_t forgotten = own.observations->forgotten();
    Observation* found = other.observations->counterpart_of(entry);
    // The label has come round again, and the other side has fallen silent since its earlier use.
    if (found != nullptr && forgotten != 0 && forgotten >= own_at.paired && found->number <= other_at.paired)
      found = nullptr;

    const bool may_miss = other.observations->forgotten() > other_at.paired;
    if (own.observations->comes_round() || other.observations->comes_round()) {
      const bool is_far = forgotten != 0 && entry.number > own_at.paired + kLongestStride;
      const bool may_mistake = found != nullptr && (is_far || other_at.put_off != 0);
      if ((may_miss || may_mistake) && roster.lose_step()) return false;
    }
    if (found == nullptr) {
      // A side that is far behind looks like one that has just joined and leads a little, until this pairs.
      if (may_miss && own_at.put_off == 0 && roster.put_off()) own_at.put_off = entry.number;
      return true;
    }
    if (other_at.put_off == found->number) {
      other_at.put_off = 0;
      roster.take_back();
    }
    own_at.paired = std::max(own_at.paired, entry.number);
    other_at.paired = std::max(other_at.paired, found->number);
    own.since_paired = other.since_paired = 0;
    own.is_client ? compare(roster, own, entry, other, *found) : compare(roster, other, *found, own, entry);
    return true;
  }

  void free_if_done(Roster& roster, std::size_t place) {
    Observer* own = find(place);
    if (own == nullptr || !own->observations || roster.may_testify(*own->side)) return;
    const auto& partners = own->side->source->partners;
    const auto may_testify = [&](std::size_t partner) { return roster.may_testify(roster.at(partner)); };
    const bool may_gain_one = own->is_client && partners.empty() && !roster.knows_all_partners();
    if (roster.has_several_servers() && !may_gain_one && std::ranges::none_of(partners, may_testify))
      return free_observations(*own);
    if (own->is_client && partners.size() <= 1) thin(*own);
  }

  // Keeps only what an ended client still awaits from its server.
  void thin(Observer& client) {
    note_repeats_of(client);
    client.observations->keep_only([](const Observation& each) { return each.comparable && !each.paired; });
    client.paired_when_thinned = client.paired;
    const std::size_t left = client.observations->remembered().size();
    count_as_left_behind(client, std::min(client.left_behind, left));
    if (left == 0) free_observations(client);
  }

  void free_observations(Observer& own) {
    note_repeats_of(own);
    own.observations.reset();
    count_as_left_behind(own, 0);
    std::erase(own.is_client ? clients_ : servers_, own.side->source->place);
  }

  void note_repeats_of(const Observer& own) {
    for (AcrossWorlds& each : across_worlds_) {
      if (each.client == &own || each.server == &own) each.note_repeats();
    }
  }

  void count_as_left_behind(Observer& own, std::size_t count) {
    left_behind_ = left_behind_ - std::exchange(own.left_behind, count) + count;
  }

  // Bounds what ended sides keep for a partner that is not in the match yet, since the match can be read
  // again if one comes. What they keep for one that is being played stays: another reading would keep it too.
  void leave_behind(Roster& roster, Observer& ended) {
    constexpr std::size_t kMostForOneSide = 4096;
    constexpr std::size_t kMostForTwo = 65536;
    count_as_left_behind(ended, ended.observations->remembered().size());
    ended_.push(&ended);
    if (!roster.has_both_sides() && left_behind_ > kMostForOneSide) roster.lose_step();
    const auto is_playing = [&](std::size_t place) {
      return roster.at(place).source->present && roster.may_testify(roster.at(place));
    };
    for (; left_behind_ > kMostForTwo; ended_.pop()) {
      Observer& oldest = *ended_.front();
      count_as_left_behind(oldest, 0);
      if (!oldest.observations || !roster.has_several_servers() ||
          std::ranges::any_of(oldest.side->source->partners, is_playing))
        continue;
      oldest.was_evicted = true;
      free_observations(oldest);
    }
  }

  static bool are_partners(const Observer& client, const Observer& server) {
    const auto& partners = client.side->source->partners;
    return std::ranges::find(partners, server.side->source->place) != partners.end();
  }

  static void release(Observer& client) {
    for (Report& report : std::exchange(client.unsure, {}))
      client.side->check.report(kInfo, std::move(report));
  }

  // Another server, the client's own, would have been heard of by now. But a server that has ended, or that
  // names only other clients, is likely to be another play's, so then only the end of the match can tell.
  static void release_if_overdue(Roster& roster, Observer& client) {
    constexpr std::size_t kMostUnsure = 1024;
    constexpr std::size_t kMostHeld = 4096;
    const Side& side = *client.side;
    const Side& server = *client.unsure_of->side;
    if (roster.has_several_servers()) return;
    if (!roster.has_backlog() && roster.may_testify(server) && server.source->partners.empty()) {
      if (client.unsure.size() >= kMostUnsure ||
          side.check.is_past_timeout(side.status().time - client.unsure_since))
        release(client);
    } else if (client.unsure.size() > kMostHeld) {
      client.dropped_unsure = client.dropped_unsure || roster.put_off();
      if (client.dropped_unsure) client.unsure.resize(kMostHeld);
    }
  }

  void compare(const Roster& roster, Observer& client, Observation& own, const Observer& server,
               const Observation& theirs) {
    if (!own.comparable || own.differs_from == server.side->name()) return;
    if (!std::exchange(own.paired, true)) ++client.paired;
    if (theirs.ahead) return;
    const std::string difference = difference_between(own, theirs);
    if (difference.empty()) return;
    // The client may yet turn out to have played with another server.
    const bool is_sure = roster.knows_all_partners() || are_partners(client, server);
    own.comparable = !is_sure;
    own.differs_from = server.side->name();
    Report report{.seq = own.seq,
                  .time = own.time,
                  .actor = own.actor,
                  .concerns = first_to_differ(own, theirs),
                  .message = fmt::format("at sync {}, with nothing pending, {}", own.label, difference),
                  .evidence = {{server.side->name(), theirs.seq}}};
    if (own.world != theirs.world)
      return across_worlds_.push_back({&client, &server, own, std::move(report)});
    if (is_sure) return client.side->check.report(kInfo, std::move(report));
    if (client.unsure.empty()) client.unsure_since = client.side->status().time;
    client.unsure_of = &server;
    client.unsure.push_back(std::move(report));
  }

  // One bug shows in a different set of attributes each time, so only the first by name identifies it.
  static Concerns first_to_differ(const Observation& own, const Observation& theirs) {
    Name first;
    for (const AttributeValue& mine : own.attributes) {
      for (const AttributeValue& other : theirs.attributes) {
        if (mine.attribute == other.attribute && !values_agree(mine.value, other.value))
          first = first_by_text(first, mine.attribute);
      }
    }
    if (first) return {.attribute = first};
    return {.tag = first_in_only_one({own.tags.data(), own.tags.size()},
                                     {theirs.tags.data(), theirs.tags.size()})};
  }

  static std::string difference_between(const Observation& own, const Observation& theirs) {
    std::string text;
    const auto add = [&](std::string_view what, const std::string& on_client, const std::string& on_server) {
      text += fmt::format("{}{} {} on the client and {} on the server", text.empty() ? "" : "; ", what,
                          on_client, on_server);
    };
    for (const AttributeValue& mine : own.attributes) {
      for (const AttributeValue& other : theirs.attributes) {
        if (mine.attribute != other.attribute || values_agree(mine.value, other.value)) continue;
        add(fmt::format("{} is", mine.attribute.text()), number_text(mine.value), number_text(other.value));
      }
    }
    if (own.has_tags && theirs.has_tags && own.tags != theirs.tags) {
      add("the tags are", set_text({own.tags.data(), own.tags.size()}),
          set_text({theirs.tags.data(), theirs.tags.size()}));
    }
    return text;
  }

  CountedVector<CountedPointer<Observer>> observers_;  // By place in the roster.
  // The places of those whose observations are kept.
  CountedVector<std::size_t> clients_;
  CountedVector<std::size_t> servers_;
  Queue<Observer*> ended_;       // Oldest first. It has each that counts in left_behind_.
  std::size_t left_behind_ = 0;  // Observations of ended sides.
  NameMap<std::uint64_t> worlds_ended_;
  CountedVector<AcrossWorlds> across_worlds_;
};

}  // namespace hindsight::replay::rules
