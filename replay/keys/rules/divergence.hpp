#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

// One source's latest labelled observations. Where a label is used again for an actor, its second use on one
// side pairs with its second on the other.
class Observations {
 public:
  static constexpr std::size_t kRemembered = 16384;

  struct Observation {
    Name actor{};
    std::string label;
    std::uint64_t use = 0;
    Seq seq = 0;
    std::uint64_t world = 0;  // How many had ended before it.
    bool comparable = false;
    bool paired = false;
    bool has_tags = false;
    SmallVector<AttributeValue, 4> attributes;
    SmallVector<Name, 4> tags;
  };

  std::size_t since_paired = 0;
  std::uint64_t in_flight = 0;  // Of a client: those that came while it had predictions pending.
  std::uint64_t unpaired = 0;   // Of a client: those that were comparable, and that no server has matched.

  Observation& add(const event::StateObserved& observed, Seq seq) {
    if (entries_.size() == kRemembered) forget_oldest();
    Observation& entry = entries_.emplace_back();
    entry.actor = observed.actor;
    entry.label = observed.sync;
    entry.use = uses_[key_of(entry, 0)]++;
    entry.seq = seq;
    entry.attributes.assign(observed.attributes.begin(), observed.attributes.end());
    entry.has_tags = observed.tags.has_value();
    if (observed.tags) entry.tags.assign(observed.tags->begin(), observed.tags->end());
    make_set(entry.tags);
    by_use_[key_of(entry, entry.use)] = &entry;
    ++since_paired;
    return entry;
  }

  // Whether the label has been used for that actor more than once, as far as is remembered.
  bool repeats(const Observation& like) const {
    const std::uint64_t* uses = find_in(uses_, key_of(like, 0));
    return uses != nullptr && *uses > 1;
  }

  Observation* counterpart_of(const Observation& other) {
    Observation* const* found = find_in(by_use_, key_of(other, other.use));
    return found != nullptr && (*found)->label == other.label ? *found : nullptr;
  }

 private:
  static NameTuple key_of(const Observation& entry, std::uint64_t use) {
    return {.first = entry.actor,
            .number = static_cast<std::int64_t>(std::hash<std::string>()(entry.label) + use)};
  }

  void forget_oldest() {
    const Observation& oldest = entries_.front();
    by_use_.erase(key_of(oldest, oldest.use));
    if (uses_[key_of(oldest, 0)] == oldest.use + 1) uses_.erase(key_of(oldest, 0));
    entries_.pop_front();
  }

  std::deque<Observation> entries_;
  TupleMap<std::uint64_t> uses_;
  TupleMap<Observation*> by_use_;
};

class Divergence {
 public:
  static constexpr RuleInfo kInfo{
      .name = "divergence",
      .severity = Severity::error,
      .needs = Needs::both_sides,
      .fires_when =
          "A client and the server observe different values for an actor under one `sync` label, while "
          "the client has no key waiting and no predicted effect live.",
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
    const bool is_client = model.status().is_client();
    if (sides_.size() <= side.source->place) sides_.resize(side.source->place + 1);
    if (!sides_[side.source->place]) {
      sides_[side.source->place] = std::make_unique<Observations>();
      (is_client ? clients_ : servers_).push_back(side.source->place);
    }

    Observations& own = *sides_[side.source->place];
    Observations::Observation& entry = own.add(observed, model.status().seq);
    if (const std::uint64_t* world = find_in(worlds_ended_, side.name())) entry.world = *world;
    entry.comparable = model.keys().waiting().empty() && model.live_predicted_effects() == 0;
    if (is_client) ++(entry.comparable ? own.unpaired : own.in_flight);
    for (const std::size_t place : is_client ? servers_ : clients_) {
      Observations::Observation* other = sides_[place]->counterpart_of(entry);
      if (other == nullptr) continue;
      own.since_paired = sides_[place]->since_paired = 0;
      if (is_client) {
        compare(side, entry, roster.at(place), *other);
      } else {
        compare(roster.at(place), *other, side, entry);
      }
    }
  }

  void finish(Roster& roster) {
    if (!roster.has_server()) return;
    for (auto& [client, server, observation, report] : across_worlds_) {
      Check& check = roster.at(client).check;
      if (sides_[client]->repeats(observation) || sides_[server]->repeats(observation)) {
        check.skip(kInfo, "observed a sync label that comes again in another world");
      } else {
        check.report(kInfo, std::move(report));
      }
    }
    for (const std::size_t place : clients_) {
      Check& check = roster.at(place).check;
      const Observations& own = *sides_[place];
      if (own.in_flight != 0)
        check.skip(kInfo, "observed a sync label while keys were in flight", own.in_flight);
      if (own.unpaired != 0)
        check.skip(kInfo, "observed a sync label that no server's matches", own.unpaired);
    }
  }

  // Whether the client has observed much that the server has yet to.
  bool is_ahead(const Side& client) const {
    return client.source->place < sides_.size() && sides_[client.source->place] &&
           sides_[client.source->place]->since_paired > 256;
  }

 private:
  void compare(Side& client, Observations::Observation& own, const Side& server,
               const Observations::Observation& theirs) {
    if (!own.comparable) return;
    if (!std::exchange(own.paired, true)) --sides_[client.source->place]->unpaired;
    const std::string difference = difference_between(own, theirs);
    if (difference.empty()) return;
    own.comparable = false;
    Report report{.seq = own.seq,
                  .actor = own.actor,
                  .message = fmt::format("at sync {}, with nothing pending, {}", own.label, difference),
                  .evidence = {{server.name(), theirs.seq}}};
    if (own.world == theirs.world) return client.check.report(kInfo, std::move(report));
    across_worlds_.push_back({client.source->place, server.source->place, own, std::move(report)});
  }

  static std::string difference_between(const Observations::Observation& own,
                                        const Observations::Observation& theirs) {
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

  std::vector<std::unique_ptr<Observations>> sides_;  // By place in the roster.
  std::vector<std::size_t> clients_;
  std::vector<std::size_t> servers_;
  NameMap<std::uint64_t> worlds_ended_;

  // The sides have ended different numbers of worlds, so a difference counts only if its label is not used
  // again.
  struct AcrossWorlds {
    std::size_t client = 0;
    std::size_t server = 0;
    Observations::Observation observation;
    Report report;
  };
  std::vector<AcrossWorlds> across_worlds_;
};

}  // namespace hindsight::replay::rules
