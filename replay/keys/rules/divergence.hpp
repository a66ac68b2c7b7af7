#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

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
          "the client has no key waiting and no predicted effect live. In a match with several servers, a "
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
    Observation& entry = own.observations->add(observed, model.status().seq);
    if (const std::uint64_t* world = find_in(worlds_ended_, side.name())) entry.world = *world;
    entry.comparable = model.keys().waiting().empty() && model.live_predicted_effects() == 0;
    ++own.since_paired;
    if (own.is_client) ++(entry.comparable ? own.comparable : own.in_flight);
    if (!own.unsure.empty()) release_if_overdue(roster, own);
    const auto& opposite = own.is_client ? servers_ : clients_;
    for (const std::size_t place : roster.has_several_servers() ? side.source->partners : opposite) {
      Observer* other = find(place);
      if (other == nullptr || other->is_client == own.is_client || !other->observations) continue;
      if (!pair_up(roster, own, entry, *other)) return;
    }
  }

  // A server has named a client for the first time, so what both have observed so far is due.
  void on_partners(Roster& roster, const Side& server, const Side& client) {
    Observer* own = find(client.source->place);
    Observer* other = find(server.source->place);
    if (own == nullptr || !own->is_client) return;
    if (other != nullptr && other == own->unsure_of) release(*own);
    if (!roster.has_several_servers()) return;
    if (!own->observations) return void(roster.lose_step());
    if (other == nullptr || !other->observations) return;
    if (own->observations->forgotten() + other->observations->forgotten() != 0 && roster.lose_step()) return;
    for (Observation& entry : own->observations->remembered()) pair_up(roster, *own, entry, *other);
  }

  // Frees the observations of a side that has ended, and of its partners, once nobody can be compared with
  // them.
  void retire(Roster& roster, const Side& side) {
    if (Observer* own = find(side.source->place);
        own != nullptr && own->observations && own->left_behind == 0) {
      own->left_behind = own->observations->remembered().size();
      left_behind_ += own->left_behind;
    }
    if (!roster.can_trust_partners()) return;
    free_if_done(roster, side.source->place);
    for (const std::size_t partner : side.source->partners) free_if_done(roster, partner);
  }

  std::size_t unpaired() const { return left_behind_; }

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

  // Whether the client has observed much that the server has yet to.
  bool is_ahead(const Side& client) const {
    const Observer* own = find(client.source->place);
    return own != nullptr && own->since_paired > 256;
  }

 private:
  // A side that has observed under a label.
  struct Observer {
    // The numbers of the newest observations that the client and one server have paired.
    struct Step {
      const Observer* server = nullptr;
      std::uint64_t on_client = 0;
      std::uint64_t on_server = 0;
    };

    Side* side = nullptr;
    bool is_client = false;
    CountedPointer<Observations> observations = make_counted<Observations>();  // Null once they are freed.
    std::size_t since_paired = 0;
    std::size_t left_behind = 0;  // How many it still had when it ended.

    // The rest is for a client.
    std::uint64_t in_flight = 0;   // Those that came while it had predictions pending.
    std::uint64_t comparable = 0;  // The others.
    std::uint64_t paired = 0;      // Those of them that a server has matched.
    // Its differences from the only server so far, which has yet to name it, and the time of the first.
    CountedVector<Report> unsure;
    const Observer* unsure_of = nullptr;
    double unsure_since = 0;
    SmallVector<Step, 1> steps;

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
    std::uint64_t& own_at = own.is_client ? step.on_client : step.on_server;
    std::uint64_t& other_at = own.is_client ? step.on_server : step.on_client;
    const std::uint64_t forgotten = own.observations->forgotten();
    Observation* found = other.observations->counterpart_of(entry);
    // The label has come round again, and the other side has fallen silent since its earlier use.
    if (found != nullptr && forgotten != 0 && forgotten >= own_at && found->number <= other_at)
      found = nullptr;

    const bool may_miss = other.observations->forgotten() > other_at;
    const bool may_mistake = found != nullptr && forgotten != 0 && entry.number > own_at + kLongestStride;
    if ((may_miss || may_mistake) && roster.lose_step()) return false;
    if (found == nullptr) return true;
    own_at = std::max(own_at, entry.number);
    other_at = std::max(other_at, found->number);
    own.since_paired = other.since_paired = 0;
    own.is_client ? compare(roster, own, entry, other, *found) : compare(roster, other, *found, own, entry);
    return true;
  }

  void free_if_done(Roster& roster, std::size_t place) {
    Observer* own = find(place);
    if (own == nullptr || !own->observations || roster.may_testify(*own->side)) return;
    const auto& partners = own->side->source->partners;
    const auto may_testify = [&](std::size_t partner) { return roster.may_testify(roster.at(partner)); };
    const bool is_answered = own->is_client && own->paired == own->comparable && partners.size() <= 1;
    const bool may_gain_one = own->is_client && partners.empty() && !roster.knows_all_partners();
    if (!is_answered &&
        (!roster.has_several_servers() || may_gain_one || std::ranges::any_of(partners, may_testify)))
      return;
    for (AcrossWorlds& each : across_worlds_) each.note_repeats();
    own->observations.reset();
    left_behind_ -= own->left_behind;
    std::erase(own->is_client ? clients_ : servers_, place);
  }

  static bool are_partners(const Observer& client, const Observer& server) {
    const auto& partners = client.side->source->partners;
    return std::ranges::find(partners, server.side->source->place) != partners.end();
  }

  static void release(Observer& client) {
    for (Report& report : std::exchange(client.unsure, {}))
      client.side->check.report(kInfo, std::move(report));
  }

  // Another server, the client's own, would have been heard of by now.
  static void release_if_overdue(Roster& roster, Observer& client) {
    constexpr std::size_t kMostUnsure = 1024;
    const Side& side = *client.side;
    const bool is_overdue = client.unsure.size() >= kMostUnsure ||
                            side.check.is_past_timeout(side.status().time - client.unsure_since);
    if (is_overdue && !roster.has_several_servers()) release(client);
  }

  void compare(const Roster& roster, Observer& client, Observation& own, const Observer& server,
               const Observation& theirs) {
    if (!own.comparable || own.differs_from == server.side->name()) return;
    if (!std::exchange(own.paired, true)) ++client.paired;
    const std::string difference = difference_between(own, theirs);
    if (difference.empty()) return;
    // The client may yet turn out to have played with another server.
    const bool is_sure = roster.knows_all_partners() || are_partners(client, server);
    own.comparable = !is_sure;
    own.differs_from = server.side->name();
    Report report{.seq = own.seq,
                  .actor = own.actor,
                  .message = fmt::format("at sync {}, with nothing pending, {}", own.label, difference),
                  .evidence = {{server.side->name(), theirs.seq}}};
    if (own.world != theirs.world)
      return across_worlds_.push_back({&client, &server, own, std::move(report)});
    if (is_sure) return client.side->check.report(kInfo, std::move(report));
    if (client.unsure.empty()) client.unsure_since = client.side->status().time;
    client.unsure_of = &server;
    client.unsure.push_back(std::move(report));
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
  std::size_t left_behind_ = 0;
  NameMap<std::uint64_t> worlds_ended_;
  CountedVector<AcrossWorlds> across_worlds_;
};

}  // namespace hindsight::replay::rules
