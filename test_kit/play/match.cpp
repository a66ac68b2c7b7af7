#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include <hindsight/test_kit/match.hpp>
#include <hindsight/test_kit/verifier.hpp>

#include "base/error/error.hpp"
#include "base/terminal/text_table.hpp"
#include "test_kit/play/scenario_check.hpp"
#include "test_kit/play/seat.hpp"
#include "test_kit/play/unrest.hpp"

namespace hindsight::test_kit {
namespace {

void observe_every_actor(prediction::Peer& peer) {
  std::vector<prediction::Reading> readings(peer.rules().all<prediction::Attribute>().size());
  for (const prediction::ActorId actor : peer.actors()) {
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const auto attribute = static_cast<prediction::AttributeId>(i + 1);
      readings[i] = {attribute, peer.value(actor, attribute)};
    }
    peer.observe(actor, readings, "end");
  }
}

}  // namespace

class Match::State {
 public:
  State(Scenario given, std::uint64_t seed)
      : scenario(std::move(given)),
        verifier(scenario.checks, fmt::format("seed-{}", seed)),
        random(seed),
        seed_(seed) {
    check_numbers(scenario);
  }

  void connect(Match& match, const prediction::Rulebook& rules) {
    Random seeds(seed_);
    random = Random(seeds.seed());
    const prediction::Settings own =
        scenario.server_settings ? scenario.server_settings(match) : prediction::Settings();
    server.emplace(rules, recorded(own, {.name = "server", .role = Role::server}));
    for (std::size_t i = 0; i < scenario.players; ++i) {
      const prediction::Settings settings =
          scenario.client_settings ? scenario.client_settings(match, i) : prediction::Settings();
      seats.emplace_back(*server, i, recorded(settings, {.name = player_name(i)}), scenario.network,
                         PlayerSeeds(seeds));
    }
    if (scenario.set_up) scenario.set_up(match);
    phase_ = Phase::between_frames;
  }

  double now() const { return static_cast<double>(frame_) / scenario.frames_per_second; }

  void step(Match& match) {
    enter("step", Phase::in_frame);
    run_frame(match, true);
    phase_ = Phase::between_frames;
  }

  Report finish(Match& match) {
    enter("finish", Phase::finished);
    if (scenario.wind_down) scenario.wind_down(match);
    const std::string unsettled = settle(match);
    // Sides that are not at rest may well differ, which would prove nothing.
    if (unsettled.empty()) {
      observe_every_actor(*server);
      for (Seat& seat : seats) observe_every_actor(seat.client());
    }
    Report report = verifier.finish();
    for (const Seat& seat : seats) {
      if (std::string drops = seat.drops(); !drops.empty()) report.problems.push_back(std::move(drops));
    }
    if (!unsettled.empty()) {
      report.problems.push_back(fmt::format(
          "the match did not settle within {} s of the end of play, so its sides were not compared: {}",
          scenario.settle_within, unsettled));
    }
    if (!report) report.seed = seed_;
    if (!report && report.trace.empty()) report.trace = verifier.trace();
    return report;
  }

  Scenario scenario;
  Verifier verifier;  // The sides write to its sinks, so it comes before them.
  Random random;
  std::optional<prediction::Server> server;
  std::deque<Seat> seats;

 private:
  enum class Phase : std::uint8_t { setting_up, between_frames, in_frame, finished };

  void enter(std::string_view call, Phase next) {
    if (phase_ == Phase::finished) throw Error("Match::{} was called after finish", call);
    if (phase_ != Phase::between_frames)
      throw Error("Match::{} was called from one of the scenario's functions, or after one threw", call);
    phase_ = next;
  }

  prediction::Settings recorded(prediction::Settings settings, const SourceOptions& source) {
    if (settings.sink != nullptr)
      throw Error("the settings of {} have a sink, but the match records its sides itself", source.name);
    settings.sink = &verifier.add_source(source);
    return settings;
  }

  void run_frame(Match& match, bool is_playing) {
    ++frame_;
    server->tick(now());
    if (is_playing && scenario.server_step) scenario.server_step(match);
    for (Seat& seat : seats) {
      seat.begin_frame(is_playing);
      if (is_playing && scenario.client_step) scenario.client_step(seat);
      seat.send_to_server();
    }
    for (Seat& seat : seats) seat.send_to_client();
  }

  // Returns what kept the match from rest, or nothing. What was begun in play ends on the real network. Then
  // the network heals, since state that never stops changing, as under regeneration, is level only if it
  // arrives in the frame of its change.
  std::string settle(Match& match) {
    const double deadline = now() + scenario.settle_within;
    for (Seat& seat : seats) seat.end_outage();
    bool healed = false;
    for (;;) {
      run_frame(match, false);
      if (healed) {
        for (Seat& seat : seats) seat.deliver_to_client();
        for (Seat& seat : seats) seat.send_to_server();
      }
      std::string obstacle = activity();
      if (obstacle.empty()) {
        for (Seat& seat : seats) seat.heal();
        obstacle = std::exchange(healed, true) ? lag() : "packets are still on their way";
      }
      if (obstacle.empty() || now() >= deadline) return obstacle;
    }
  }

  std::string activity() {
    for (Seat& seat : seats) {
      if (const std::size_t keys = seat.client().pending_keys(); keys != 0)
        return fmt::format("{} still waits for {}", seat.name(), counted(keys, "key"));
    }
    std::string unrest = unrest_of(*server, "the server");
    for (Seat& seat : seats) {
      if (unrest.empty()) unrest = unrest_of(seat.client(), seat.name());
    }
    return unrest;
  }

  std::string lag() const {
    const auto behind = std::ranges::find_if_not(seats, &Seat::is_level);
    return behind != seats.end() ? behind->name() + " lacks some of the server's state" : "";
  }

  std::uint64_t seed_;
  std::uint64_t frame_ = 0;
  Phase phase_ = Phase::setting_up;
};

Match::Match(const prediction::Rulebook& rules, Scenario scenario, std::uint64_t seed)
    : state_(std::make_unique<State>(std::move(scenario), seed)) {
  state_->connect(*this, rules);
}

Match::~Match() = default;

Report Match::play() {
  run_for(std::max(0.0, state_->scenario.seconds - now()));
  return finish();
}

void Match::step() { state_->step(*this); }

void Match::run_for(double seconds) {
  if (!std::isfinite(seconds) || seconds < 0) throw Error("a match cannot run for {} s", seconds);
  for (auto frames = std::llround(seconds * state_->scenario.frames_per_second); frames > 0; --frames) step();
}

Report Match::finish() { return state_->finish(*this); }

double Match::now() const { return state_->now(); }

prediction::Server& Match::server() {
  if (!state_->server) throw Error("Match::server was called from server_settings, before there is one");
  return *state_->server;
}

Random& Match::random() { return state_->random; }

std::size_t Match::players() const { return state_->scenario.players; }

Player& Match::player(std::size_t index) {
  if (index >= state_->seats.size())
    throw Error("there is no player {}: the match has {}, counted from 0", index, state_->seats.size());
  return state_->seats[index];
}

std::string Match::trace() const { return state_->verifier.trace(); }

}  // namespace hindsight::test_kit
