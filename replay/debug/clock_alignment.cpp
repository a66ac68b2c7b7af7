#include "replay/debug/clock_alignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <variant>

#include "replay/verify/source_walk.hpp"

namespace hindsight::replay {

namespace {

// Pairs the first sending with the first receiving of each kind of message under each key.
class MessageFinder {
 public:
  void read(KeyIds& ids, std::size_t source) {
    SourceWalk walk(ids, source);
    while (const Event* event = walk.next()) {
      now_ = {source, event->seq, event->time};
      std::visit([&](const auto& body) { on(walk, body); }, event->body);
    }
  }

  std::vector<Message> messages() const {
    std::vector<Message> found;
    for (std::size_t kind = 0; kind < ends_.size(); ++kind) {
      for (const auto& [key, ends] : ends_[kind]) {
        if (ends.sent && ends.received && ends.sent->source != ends.received->source) {
          found.push_back({static_cast<Kind>(kind), *ends.sent, *ends.received});
        }
      }
    }
    const auto rank = [](const Message& each) {
      return std::tuple(each.received.source, each.received.seq, each.kind);
    };
    std::sort(found.begin(), found.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    return found;
  }

 private:
  using Kind = Message::Kind;
  struct Ends {
    std::optional<Moment> sent;
    std::optional<Moment> received;
  };

  void mark(Kind kind, KeyId key, std::optional<Moment> Ends::* end) {
    if (!key) return;
    std::optional<Moment>& moment = ends_[static_cast<std::size_t>(kind)][key].*end;
    if (!moment) moment = now_;
  }

  void decide(KeyId key) {
    mark(Kind::request, key, &Ends::received);
    mark(Kind::verdict, key, &Ends::sent);
  }

  template <class Body>
  void on(const SourceWalk&, const Body&) {}
  void on(const SourceWalk& walk, const event::ActivationRequested&) {
    mark(Kind::request, walk.key(), &Ends::sent);
  }
  void on(const SourceWalk& walk, const event::ActivationAccepted&) { decide(walk.key()); }
  void on(const SourceWalk& walk, const event::ActivationRefused&) { decide(walk.key()); }
  void on(const SourceWalk& walk, const event::ActivationConfirmed&) {
    mark(Kind::verdict, walk.key(), &Ends::received);
  }
  void on(const SourceWalk& walk, const event::ActivationRejected&) {
    mark(Kind::verdict, walk.key(), &Ends::received);
  }
  void on(const SourceWalk& walk, const event::KeyCaughtUp&) {
    mark(Kind::catch_up, walk.key(), &Ends::received);
  }
  void on(const SourceWalk& walk, const event::DataSent&) {
    mark(Kind::data, walk.window_key(), &Ends::sent);
  }
  void on(const SourceWalk& walk, const event::DataReceived&) {
    mark(Kind::data, walk.window_key(), &Ends::received);
  }
  void on(const SourceWalk& walk, const event::WindowClosed& closed) {
    if (closed.client) mark(Kind::catch_up, walk.key(), &Ends::sent);
  }

  Moment now_;
  std::array<KeyIdMap<Ends>, 4> ends_;
};

// For each source and each other that it sent to: the least that a message seemed to take.
using QuickestTrips = std::vector<std::map<std::size_t, double>>;

QuickestTrips quickest_trips(std::size_t sources, const std::vector<Message>& messages) {
  QuickestTrips trips(sources);
  for (const Message& message : messages) {
    const double seemed = message.received.time - message.sent.time;
    double& quickest = trips[message.sent.source].try_emplace(message.received.source, seemed).first->second;
    quickest = std::min(quickest, seemed);
    // So that a pair that spoke only one way is still found from either end.
    trips[message.received.source].try_emplace(message.sent.source, std::numeric_limits<double>::infinity());
  }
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

std::vector<Message> find_messages(const Match& match) {
  KeyIds ids(match);
  MessageFinder finder;
  for (std::size_t source = 0; source < match.sources().size(); ++source) finder.read(ids, source);
  return finder.messages();
}

std::vector<SourceClock> align_clocks(const Match& match, const std::vector<Message>& messages) {
  const std::size_t sources = match.sources().size();
  const QuickestTrips trips = quickest_trips(sources, messages);
  std::vector<double> starts;
  std::vector<std::size_t> order;
  for (std::size_t source = 0; source < sources; ++source) {
    const auto cursor = match.read(source);
    const Event* first = cursor->next();
    starts.push_back(first != nullptr ? first->time : 0);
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
  for (const auto& clock : clocks) aligned.push_back(*clock);
  return aligned;
}

}  // namespace hindsight::replay
