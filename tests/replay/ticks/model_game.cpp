#include "tests/replay/ticks/model_game.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hindsight/checksum.hpp>

namespace hindsight::test {
namespace {

using TickNumber = std::uint64_t;
// The sum of what the players press. An odd one dashes.
using Buttons = int;

struct Body {
  int x = 0;
  int speed = 0;
  int cooldown = 0;

  friend bool operator==(const Body&, const Body&) = default;
};

// Returns true if it dashed. `cooldown` is the body's own, unless the game keeps it outside by mistake.
bool advance(Body& body, Buttons buttons, int& cooldown) {
  const bool dashes = buttons % 2 == 1 && cooldown == 0;
  cooldown = dashes ? 6 : std::max(cooldown - 1, 0);
  body.speed = body.speed * 3 / 4 + buttons - 2 + (dashes ? 9 : 0);
  body.x = (body.x + body.speed) % 100'000;
  return dashes;
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }

 private:
  std::mt19937_64 random_;
};

template <class Packet>
class LossyLink {
 public:
  void send(Dice& dice, std::uint64_t frame, const Packet& packet) {
    if (dice.one_in(150)) out_until_ = frame + dice.below(25);
    if (frame < out_until_ || dice.one_in(6)) return;
    for (int copies = dice.one_in(10) ? 2 : 1; copies != 0; --copies)
      in_flight_.emplace(frame + 2 + dice.below(dice.one_in(10) ? 15 : 3), packet);
  }

  template <class Receive>
  void deliver(std::uint64_t frame, Receive receive) {
    while (!in_flight_.empty() && in_flight_.begin()->first <= frame)
      receive(in_flight_.extract(in_flight_.begin()).mapped());
  }

 private:
  std::multimap<std::uint64_t, Packet> in_flight_;
  std::uint64_t out_until_ = 0;
};

// Every input that is not known to have arrived.
struct InputPacket {
  TickNumber first = 0;
  std::vector<Buttons> inputs{};
  TickNumber received = 0;  // Between peers: how many of the other's inputs the sender has.
};

// One source's simulation of one timeline, which records what it does.
class Simulator {
 public:
  Simulator(const TickGame& game, EventSink& sink, std::string_view timeline, std::string_view client = {})
      : game_(&game), sink_(&sink), timeline_(sink.intern(timeline)), client_(sink.intern(client)) {}

  bool has(TickMistake mistake) const { return game_->mistake == mistake; }

  void step(TickNumber tick, Buttons buttons, std::string_view input) {
    const std::string before = json_of(body);
    const bool dashed = advance(body, buttons, has(TickMistake::unsaved_cooldown) ? outside_ : body.cooldown);
    sink_->write(event::TickSimulated{timeline_, tick, input, before, json_of(body), client_});
    if (!dashed || client_ || (!heard_.insert(tick).second && !has(TickMistake::sound_in_replay))) return;
    sink_->write(event::CuePlayed{.actor = timeline_,
                                  .cue = sink_->intern("whoosh"),
                                  .origin = Origin::predicted,
                                  .timeline = timeline_,
                                  .tick = tick});
  }

  void load(const Body& saved) {
    body = {saved.x, has(TickMistake::partial_load) ? body.speed : saved.speed, saved.cooldown};
  }

  void confirm(TickNumber tick, const Body* state = nullptr) {
    sink_->write(event::TickConfirmed{timeline_, tick, state != nullptr ? json_of(*state) : "", client_});
    heard_.erase(heard_.begin(), heard_.upper_bound(tick));
  }

  Body body;

 private:
  // A server spells the same state in another way.
  std::string json_of(const Body& state) const {
    if (game_->checksums) {
      const auto bits =
          static_cast<std::uint64_t>((std::int64_t{state.x} * 4096 + state.speed) * 8 + state.cooldown);
      return std::string(std::string_view(Checksum(bits * 0x9E3779B97F4A7C15U)));
    }
    return client_
               ? fmt::format(R"({{"cooldown": {}e0, "speed": {}.0, "x": {}}})", state.cooldown, state.speed,
                             state.x)
               : fmt::format(R"({{"x":{},"speed":{},"cooldown":{}}})", state.x, state.speed, state.cooldown);
  }

  const TickGame* game_;
  EventSink* sink_;
  Name timeline_;
  Name client_;
  int outside_ = 0;
  std::set<TickNumber> heard_;
};

Buttons press(Dice& dice, Buttons held) {
  return dice.one_in(4) ? static_cast<Buttons>(dice.below(6)) : held;
}

// One player's client, the server's side of it, and the links between them.
class Connection {
 public:
  Connection(const TickGame& game, EventSink& client, EventSink& server, std::string_view player,
             std::string_view timeline)
      : client_(game, client, timeline), server_(game, server, timeline, player) {}

  // Returns how many ticks the client simulated again.
  std::uint64_t play_frame(Dice& dice, std::uint64_t frame) {
    std::uint64_t replayed = 0;
    down_.deliver(frame, [&](const Snapshot& snapshot) { replayed += reconcile(snapshot); });
    for (std::uint64_t steps = dice.one_in(8) ? dice.below(3) : 1; steps != 0; --steps) {
      held_ = press(dice, held_);
      pending_.push_back({held_});
      predict(pending_.size() - 1);
    }
    InputPacket packet{confirmed_ + 1};
    for (const Pending& each : pending_) packet.inputs.push_back(each.buttons);
    up_.send(dice, frame, packet);
    serve(dice, frame);
    return replayed;
  }

 private:
  struct Pending {
    Buttons buttons = 0;
    Body result{};
  };

  struct Snapshot {
    std::uint64_t frame = 0;
    TickNumber ack = 0;
    Body state{};
  };

  void predict(std::size_t place) {
    Pending& pending = pending_[place];
    client_.step(confirmed_ + 1 + place, pending.buttons, std::to_string(pending.buttons));
    pending.result = client_.body;
  }

  std::size_t reconcile(const Snapshot& snapshot) {
    if (snapshot.frame <= newest_snapshot_) {
      if (client_.has(TickMistake::stale_snapshot)) client_.confirm(snapshot.ack, &snapshot.state);
      return 0;
    }
    newest_snapshot_ = snapshot.frame;
    client_.confirm(snapshot.ack, &snapshot.state);
    for (; confirmed_ < snapshot.ack; ++confirmed_) {
      base_ = pending_.front().result;
      pending_.pop_front();
    }
    if (std::exchange(base_, snapshot.state) == snapshot.state || client_.has(TickMistake::no_replay))
      return 0;
    client_.load(snapshot.state);
    const std::size_t count =
        pending_.size() - (client_.has(TickMistake::short_replay) && pending_.size() > 1 ? 1 : 0);
    for (std::size_t place = 0; place < count; ++place) predict(place);
    return count;
  }

  void serve(Dice& dice, std::uint64_t frame) {
    up_.deliver(frame, [&](const InputPacket& packet) {
      for (std::size_t place = 0; place < packet.inputs.size(); ++place) {
        if (packet.first + place > applied_) queued_.emplace(packet.first + place, packet.inputs[place]);
      }
    });
    while (server_.has(TickMistake::newest_input_only) && queued_.size() > 1) queued_.erase(queued_.begin());
    for (int steps = 0; steps < 3 && !queued_.empty(); ++steps) {
      const auto input = queued_.extract(queued_.begin());
      const Buttons buttons = std::min(input.mapped(), server_.has(TickMistake::clamped_input) ? 3 : 5);
      applied_ = input.key();
      server_.step(applied_, buttons, std::to_string(buttons));
    }
    // Another player knocks this one back, which no client can foresee.
    if (dice.one_in(30)) server_.body.speed -= 20;
    if (frame % 2 == 1) return;
    const TickNumber ack = applied_ - (server_.has(TickMistake::stale_ack) && applied_ != 0 ? 1 : 0);
    server_.confirm(ack);
    down_.send(dice, frame, {frame, ack, server_.body});
  }

  Simulator client_;
  Buttons held_ = 0;
  TickNumber confirmed_ = 0;
  Body base_;  // What the first pending tick began from.
  std::deque<Pending> pending_;
  std::uint64_t newest_snapshot_ = 0;

  Simulator server_;
  std::map<TickNumber, Buttons> queued_;
  TickNumber applied_ = 0;

  LossyLink<InputPacket> up_;
  LossyLink<Snapshot> down_;
};

// A peer guesses that the others hold their buttons, and goes back when it learns that they did not.
class RollbackPeer {
 public:
  RollbackPeer(const TickGame& game, EventSink& sink, std::size_t self)
      : world_(game, sink, "world"),
        self_(self),
        inputs_(game.players),
        delivered_(game.players),
        inbox_(game.players) {}

  // Returns how many ticks it simulated again.
  std::uint64_t play_frame(Dice& dice, std::uint64_t frame, std::deque<RollbackPeer>& peers) {
    constexpr std::size_t kMostGuessed = 12;
    constexpr std::size_t kInputDelay = 3;
    for (std::size_t other = 0; other < peers.size(); ++other)
      inbox_[other].deliver(frame, [&](const InputPacket& packet) { receive(other, packet); });
    const std::uint64_t replayed = world_.has(TickMistake::confirmed_guess) ? 0 : roll_back();
    std::vector<Buttons>& own = inputs_[self_];
    while (own.size() <= next_ + kInputDelay) own.push_back(press(dice, own.empty() ? 0 : own.back()));
    // With the delay, a tick's inputs may all be known before it is first simulated.
    const std::size_t known =
        std::ranges::min_element(inputs_, {}, [](const auto& each) { return each.size(); })->size();
    if (known > confirmed_) world_.confirm((confirmed_ = known) - 1);
    saved_.erase(saved_.begin(), saved_.lower_bound(known));
    if (next_ < known + kMostGuessed && !dice.one_in(10)) simulate(next_++);
    for (std::size_t other = 0; other < peers.size(); ++other) {
      if (other == self_) continue;
      const auto first = own.begin() + static_cast<std::ptrdiff_t>(delivered_[other]);
      peers[other].inbox_[self_].send(dice, frame,
                                      {delivered_[other], {first, own.end()}, inputs_[other].size()});
    }
    return replayed;
  }

 private:
  struct Saved {
    Body before{};
    std::vector<Buttons> inputs{};
  };

  void receive(std::size_t other, const InputPacket& packet) {
    delivered_[other] = std::max(delivered_[other], packet.received);
    std::vector<Buttons>& inputs = inputs_[other];
    while (inputs.size() < packet.first + packet.inputs.size())
      inputs.push_back(packet.inputs[inputs.size() - packet.first]);
  }

  std::vector<Buttons> inputs_of(TickNumber tick) const {
    std::vector<Buttons> inputs;
    inputs.reserve(inputs_.size());
    for (const auto& known : inputs_)
      inputs.push_back(known.empty() ? 0 : known[std::min<TickNumber>(tick, known.size() - 1)]);
    return inputs;
  }

  void simulate(TickNumber tick) {
    const Saved& saved = saved_[tick] = {world_.body, inputs_of(tick)};
    Buttons sum = 0;
    std::string input;
    for (const Buttons buttons : saved.inputs) {
      sum += buttons;
      input += std::to_string(buttons);
    }
    world_.step(tick, sum, '"' + input + '"');
  }

  std::uint64_t roll_back() {
    const auto wrong = std::ranges::find_if(
        saved_, [&](const auto& each) { return each.second.inputs != inputs_of(each.first); });
    if (wrong == saved_.end()) return 0;
    const TickNumber first = wrong->first;
    const TickNumber end = next_ - (world_.has(TickMistake::short_replay) && next_ - first > 1 ? 1 : 0);
    world_.load(wrong->second.before);
    for (TickNumber tick = first; tick < end; ++tick) simulate(tick);
    return end - first;
  }

  Simulator world_;
  std::size_t self_;
  std::vector<std::vector<Buttons>> inputs_;  // By player and tick.
  std::vector<TickNumber> delivered_;         // How many of its own inputs each other peer has.
  std::vector<LossyLink<InputPacket>> inbox_;
  std::map<TickNumber, Saved> saved_;
  TickNumber next_ = 0;
  TickNumber confirmed_ = 0;  // How many are.
};

std::string player_name(std::size_t player) { return fmt::format("player{}", player); }

}  // namespace

std::uint64_t play(const TickGame& game, const SinkOf& sink_of) {
  Dice dice(game.seed);
  std::vector<EventSink*> sinks;
  sinks.reserve(game.players + 1);
  for (std::size_t player = 0; player < game.players; ++player)
    sinks.push_back(&sink_of(player_name(player)));
  if (!game.peers) sinks.push_back(&sink_of("server"));
  for (std::size_t source = 0; source < sinks.size(); ++source)
    sinks[source]->write(event::SourceStarted{.role = source < game.players ? Role::client : Role::server});

  std::deque<RollbackPeer> peers;
  for (std::size_t player = 0; game.peers && player < game.players; ++player)
    peers.emplace_back(game, *sinks[player], player);
  std::map<std::size_t, Connection> connections;
  std::uint64_t replayed = 0;
  for (std::uint64_t frame = 1; frame <= game.frames; ++frame) {
    for (EventSink* sink : sinks) sink->set_clock(frame, static_cast<double>(frame) / 60);
    for (RollbackPeer& peer : peers) replayed += peer.play_frame(dice, frame, peers);
    for (std::size_t player = 0; !game.peers && player < game.players; ++player) {
      // A player reconnects about once in two matches, on a new timeline.
      if (dice.one_in(2 * game.frames)) connections.erase(player);
      if (!connections.contains(player)) {
        connections.try_emplace(player, game, *sinks[player], *sinks.back(), player_name(player),
                                fmt::format("{}/{}", player_name(player), frame));
      }
      replayed += connections.at(player).play_frame(dice, frame);
    }
  }
  for (EventSink* sink : sinks) sink->write(event::SourceStopped{});
  return replayed;
}

}  // namespace hindsight::test
