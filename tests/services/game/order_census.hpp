#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>

#include <hindsight/events.hpp>

namespace hindsight::game {

using Counts = std::map<std::string, std::uint64_t>;

// Counts the odd but legal orders in one source's events. A clean verdict means little unless they occurred.
class OrderCensus {
 public:
  explicit OrderCensus(Counts& counts) : counts_(counts) {}

  void see(const Event& event);

 private:
  struct KeyLife {
    std::uint64_t issue = 0;
    bool unanswered = false;
    bool rejected = false;
    bool caught_up = false;
    bool in_flight = true;
    bool ended_by_server = false;
    bool twin_arrived = false;
    std::uint64_t twin_in_frame = 0;
  };

  void on(const event::WindowOpened& body);
  void on(const event::ActivationRequested& body);
  void on(const event::ActivationConfirmed& body);
  void on(const event::ActivationRejected& body);
  void on(const event::ActivationAccepted& body);
  void on(const event::ActivationRefused& body);
  void on(const event::KeyCaughtUp& body);
  void on(const event::KeySwept& body);
  void on(const event::AbilityEnded& body);
  void on(const event::EffectApplied& body);
  void on(const event::EffectRemoved& body);
  void on(const event::ActorDestroyed& body);
  void on(const event::AttributeChanged& body);
  void on(const event::DataReceived& body);
  void on(const event::DataAwaited& body);
  void on(const event::SourceStopped& body);
  template <class Other>
  void on(const Other& /*body*/) {}

  void count(const char* order, bool occurred = true) {
    if (occurred) ++counts_[order];
  }
  void land(KeyLife& life);

  Counts& counts_;
  bool is_client_ = false;
  std::uint64_t frame_ = 0;
  std::unordered_map<std::uint16_t, KeyLife> keys_;
  std::uint64_t issues_ = 0;
  std::uint64_t newest_caught_up_ = 0;
  std::uint64_t in_flight_ = 0;
  std::tuple<std::uint64_t, Name, std::uint16_t> accepted_;  // The latest: frame, actor and key.
  std::set<std::pair<std::uint32_t, std::uint16_t>> with_data_;
  std::set<std::uint64_t> removed_ahead_;
  std::set<std::uint32_t> destroyed_;  // Actor and activation.
};

}  // namespace hindsight::game
