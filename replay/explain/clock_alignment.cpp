#include "replay/explain/clock_alignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <variant>

namespace hindsight::replay {

namespace {

// For each source and each other that it sent to: the least that a message seemed to take.
using QuickestTrips = std::vector<std::map<std::size_t, double>>;

QuickestTrips quickest_trips(const Match& match, const Exchanges& exchanges) {
  QuickestTrips trips(match.sources().size());
  const auto add = [&](const Trip& trip) {
    double& quickest = trips[trip.from].try_emplace(trip.to, trip.seconds).first->second;
    quickest = std::min(quickest, trip.seconds);
    // So that a pair that spoke only one way is still found from either end.
    trips[trip.to].try_emplace(trip.from, std::numeric_limits<double>::infinity());
  };
  const TickTrips& ticks = exchanges.ticks;
  const auto time_of = [&](const Moment& end) { return seconds_of(end, ticks.timebase_of(end.source)); };
  for (const auto& [kind, sent, received] : exchanges.messages) {
    if (!ticks.is_aligned_by_ticks_alone(sent.source) && !ticks.is_aligned_by_ticks_alone(received.source))
      add({sent.source, received.source, time_of(received) - time_of(sent)});
  }
  for (const Trip& trip : ticks.trips(match)) add(trip);
  return trips;
}

// Sets the clock of `first`, and of all that it is linked to, so that the earliest of them begins at 0.
void align_group(std::size_t first, const QuickestTrips& trips, const std::vector<double>& starts,
                 std::vector<std::optional<SourceClock>>& clocks) {
  clocks[first] = SourceClock{0, trips[first].empty() ? std::nullopt : std::optional(0.0)};
  std::vector<std::size_t> group = {first};
  for (std::size_t next = 0; next < group.size(); ++next) {
    const std::size_t known = group[next];
    for (auto [other, out] : trips[known]) {
      if (clocks[other]) continue;
      double back = trips[other].at(known);
      // With messages one way only, the quickest is taken as instant.
      if (std::isinf(back)) back = -out;
      if (std::isinf(out)) out = -back;
      clocks[other] = SourceClock{clocks[known]->offset + (back - out) / 2,
                                  *clocks[known]->uncertainty + std::abs(out + back) / 2};
      group.push_back(other);
    }
  }
  double earliest = std::numeric_limits<double>::infinity();
  for (const std::size_t source : group)
    earliest = std::min(earliest, starts[source] + clocks[source]->offset);
  for (const std::size_t source : group) clocks[source]->offset -= earliest;
}

}  // namespace

std::string_view to_string(Message::Kind kind) {
  constexpr std::array<std::string_view, 4> kTexts = {"request", "verdict", "catch-up", "data"};
  return kTexts.at(static_cast<std::size_t>(kind));
}

void MessageFinder::read(std::size_t source, const SourceWalk& walk, const Event& event) {
  using Kind = Message::Kind;
  ticks_.read(source, walk.model().status(), event);
  const auto mark = [&](Kind kind, KeyId key, Moment Message::* end) {
    if (!key) return;
    std::uint32_t& place = places_[key][static_cast<std::size_t>(kind)];
    if (place == 0) {
      messages_.push_back({kind, {}, {}});
      place = static_cast<std::uint32_t>(messages_.size());
    }
    Moment& moment = messages_[place - 1].*end;
    if (moment.seq == 0) moment = {source, event.seq, event.time, event.frame};
  };
  const auto* closed = std::get_if<event::WindowClosed>(&event.body);
  if (std::holds_alternative<event::ActivationRequested>(event.body)) {
    mark(Kind::request, walk.key(), &Message::sent);
  } else if (std::holds_alternative<event::ActivationAccepted>(event.body) ||
             std::holds_alternative<event::ActivationRefused>(event.body)) {
    mark(Kind::request, walk.key(), &Message::received);
    mark(Kind::verdict, walk.key(), &Message::sent);
  } else if (std::holds_alternative<event::ActivationConfirmed>(event.body) ||
             std::holds_alternative<event::ActivationRejected>(event.body)) {
    mark(Kind::verdict, walk.key(), &Message::received);
  } else if (closed != nullptr && closed->client) {
    mark(Kind::catch_up, walk.key(), &Message::sent);
  } else if (std::holds_alternative<event::KeyCaughtUp>(event.body)) {
    mark(Kind::catch_up, walk.key(), &Message::received);
  } else if (std::holds_alternative<event::DataSent>(event.body)) {
    mark(Kind::data, walk.window_key(), &Message::sent);
  } else if (std::holds_alternative<event::DataReceived>(event.body)) {
    mark(Kind::data, walk.window_key(), &Message::received);
  }
}

Exchanges MessageFinder::finish() {
  std::erase_if(messages_, [](const Message& each) {
    return each.sent.seq == 0 || each.received.seq == 0 || each.sent.source == each.received.source;
  });
  return {std::move(messages_), std::move(ticks_)};
}

Exchanges find_exchanges(const Match& match) {
  KeyIds ids(match);
  MessageFinder finder;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    SourceWalk walk(ids, source);
    while (const Event* event = walk.next()) finder.read(source, walk, *event);
  }
  Exchanges found = finder.finish();
  const auto rank = [](const Message& each) {
    return std::tuple(each.received.source, each.received.seq, each.kind);
  };
  std::sort(found.messages.begin(), found.messages.end(),
            [&](auto& a, auto& b) { return rank(a) < rank(b); });
  return found;
}

std::vector<SourceClock> align_clocks(const Match& match, const Exchanges& exchanges) {
  const std::size_t sources = match.sources().size();
  const QuickestTrips trips = quickest_trips(match, exchanges);
  std::vector<double> starts;
  std::vector<std::size_t> order;
  for (std::size_t source = 0; source < sources; ++source) {
    const auto cursor = match.read(source);
    const Event* first = cursor->next();
    starts.push_back(first != nullptr ? seconds_of(*first, exchanges.ticks.timebase_of(source)) : 0);
    order.push_back(source);
  }
  // The source with the most partners, a server, is the one that the others are set by.
  std::sort(order.begin(), order.end(),
            [&](auto a, auto b) { return std::pair(trips[b].size(), a) < std::pair(trips[a].size(), b); });
  std::vector<std::optional<SourceClock>> clocks(sources);
  for (const std::size_t source : order) {
    if (!clocks[source]) align_group(source, trips, starts, clocks);
  }
  std::vector<SourceClock> aligned;
  aligned.reserve(sources);
  for (const auto& clock : clocks)
    aligned.push_back({clock->offset, clock->uncertainty, exchanges.ticks.timebase_of(aligned.size())});
  return aligned;
}

}  // namespace hindsight::replay
