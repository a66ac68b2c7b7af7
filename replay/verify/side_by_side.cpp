#include "replay/verify/side_by_side.hpp"

#include <algorithm>
#include <new>

namespace hindsight::replay {
namespace {

// Leaves `events` null once there are no more.
void feed(MatchVerifier& verifier, Reading& reading, std::size_t count) try {
  if (!verifier.why_set_aside().empty()) reading.events = nullptr;
  for (; count != 0 && reading.events != nullptr; --count) {
    if (const Event* event = reading.events->next()) {
      verifier.feed(reading.source, *event);
    } else {
      if (reading.is_last) verifier.close(reading.source);
      reading.events = nullptr;
    }
  }
} catch (const std::bad_alloc&) {
  verifier.set_aside("there is no more memory for the match");
}

// A client stops soon after it gets ahead, since a server may have thousands that wait for it to reach them.
// Returns false if it was ahead already.
bool feed_until_ahead(MatchVerifier& verifier, Reading& client, std::size_t count) {
  constexpr std::size_t kEventsPerLook = 16;
  std::size_t fed = 0;
  for (; fed < count && client.events != nullptr && !verifier.is_ahead(client.source); fed += kEventsPerLook)
    feed(verifier, client, kEventsPerLook);
  return fed != 0;
}

}  // namespace

void feed_first_event(MatchVerifier& verifier, Reading& reading) {
  if (verifier.status(reading.source).seq == 0) feed(verifier, reading, 1);
}

void feed_side_by_side(MatchVerifier& verifier, std::span<Reading> readings) {
  constexpr std::size_t kTurn = 1024;
  const auto is_client = [&](const Reading& reading) { return verifier.status(reading.source).is_client(); };
  for (Reading& reading : readings) feed_first_event(verifier, reading);

  verifier.begin_backlog();
  while (!readings.empty()) {
    const bool servers_left = !std::ranges::all_of(readings, is_client);
    const bool keeps_pace = servers_left || verifier.may_have_peers();
    bool clients_moved = false;
    for (Reading& reading : readings) {
      if (keeps_pace && is_client(reading) && feed_until_ahead(verifier, reading, kTurn))
        clients_moved = true;
    }
    // The servers go only when every client is ahead of them. With none left, the clients wait for nobody.
    for (Reading& reading : readings) {
      if (!clients_moved && !(servers_left && is_client(reading))) feed(verifier, reading, kTurn);
    }
    readings =
        readings.first(readings.size() - std::ranges::remove(readings, nullptr, &Reading::events).size());
  }
  verifier.end_backlog();
}

}  // namespace hindsight::replay
