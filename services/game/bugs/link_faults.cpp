// Links that break a promise which the runtime relies on.

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <map>
#include <memory>

#include "services/game/bugs/faults.hpp"

namespace hindsight::game::faults {
namespace {

using hp::CallKind;
using hp::Packet;
using Packets = std::vector<Packet>;

// The server sends one call in each message. Null for replicated state.
template <class AnyPacket>
auto* call_in(AnyPacket& packet) {
  auto* message = std::get_if<hp::Message>(&packet);
  return message != nullptr && !message->calls.empty() ? &message->calls.front() : nullptr;
}

bool is_kind(const Packet& packet, CallKind kind) {
  const hp::Call* call = call_in(packet);
  return call != nullptr && call->kind == kind;
}

template <class Change>
void change_updates(Kit& kit, Change change) {
  kit.inbox = [change](Packets& arrived) mutable {
    for (Packet& packet : arrived) {
      if (auto* update = std::get_if<hp::StateUpdate>(&packet)) change(*update);
    }
  };
}

}  // namespace

void resent_verdicts(Kit& kit) {
  kit.inbox = [](Packets& arrived) {
    for (const Packet& packet : std::exchange(arrived, {})) {
      arrived.insert(arrived.end(), is_kind(packet, CallKind::rejected) ? 2 : 1, packet);
    }
  };
}

void sorted_inbox(Kit& kit) {
  kit.inbox = [](Packets& arrived) {
    std::map<hp::AbilityId, Packets> queues;
    for (Packet& packet : std::exchange(arrived, {})) {
      const hp::Call* call = call_in(packet);
      queues[call != nullptr ? call->ability : hp::AbilityId::none].push_back(std::move(packet));
    }
    for (auto& [ability, queue] : queues) std::ranges::move(queue, std::back_inserter(arrived));
  };
}

void deferred_verdicts(Kit& kit) {
  kit.inbox = [queued = Packets()](Packets& arrived) mutable {
    for (Packet& packet : std::exchange(arrived, std::exchange(queued, {}))) {
      const bool is_verdict = is_kind(packet, CallKind::confirmed) || is_kind(packet, CallKind::rejected);
      (is_verdict ? queued : arrived).push_back(std::move(packet));
    }
  };
}

void any_reply_is_yes(Kit& kit) {
  kit.inbox = [](Packets& arrived) {
    for (Packet& packet : arrived) {
      hp::Call* call = call_in(packet);
      if (is_kind(packet, CallKind::rejected) && call->key != hp::PackedKey{})
        call->kind = CallKind::confirmed;
    }
  };
}

void cumulative_acks(Kit& kit) {
  change_updates(kit, [newest = std::uint16_t{0}](hp::StateUpdate& update) mutable {
    update.through = 0;
    if (update.acknowledged.empty()) return;
    newest = std::max(newest, std::ranges::max(update.acknowledged));
    update.acknowledged = {newest};
  });
}

void late_state(Kit& kit) {
  constexpr std::size_t kFrames = 3;
  kit.inbox = [held = std::deque<Packets>(kFrames)](Packets& arrived) mutable {
    Packets& late = held.emplace_back();
    for (Packet& packet : arrived) {
      auto* update = std::get_if<hp::StateUpdate>(&packet);
      if (update != nullptr) late.emplace_back(hp::StateUpdate{.actors = std::exchange(update->actors, {})});
    }
    std::ranges::move(held.front(), std::back_inserter(arrived));
    held.pop_front();
  };
}

void lost_ends(Kit& kit) {
  kit.inbox = [bolt = kit.rules.bolt](Packets& arrived) {
    std::erase_if(arrived, [bolt](const Packet& packet) {
      return is_kind(packet, CallKind::end) && call_in(packet)->ability == bolt;
    });
  };
}

void macro(Kit& kit) {
  const auto borrowed = std::make_shared<std::vector<hp::PackedKey>>();
  kit.outbox = [borrowed, jab = kit.rules.jab, hero = hp::ActorId::none](Packets& leaving) mutable {
    for (Packet& packet : leaving) {
      hp::Call* call = call_in(packet);
      if (is_kind(packet, CallKind::request)) hero = call->actor;
      if (!is_kind(packet, CallKind::window) || hero == hp::ActorId::none) continue;
      *call = {.kind = CallKind::request, .actor = hero, .ability = jab, .key = call->key};
      borrowed->push_back(call->key);
    }
  };
  kit.inbox = [borrowed](Packets& arrived) {
    std::erase_if(arrived, [&](const Packet& packet) {
      const bool is_verdict = is_kind(packet, CallKind::confirmed) || is_kind(packet, CallKind::rejected);
      return is_verdict && std::erase(*borrowed, call_in(packet)->key) != 0;
    });
  };
}

void whole_numbers(Kit& kit) {
  change_updates(kit, [](hp::StateUpdate& update) {
    for (hp::ActorState& state : update.actors) {
      for (double& base : state.bases) base = std::trunc(base);
    }
  });
}

}  // namespace hindsight::game::faults
