#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight {

// Owns copies of events' lists and text. Their names still belong to the table that made them.
class EventStore {
 public:
  EventStore() = default;
  EventStore(const EventStore&) = delete;
  EventStore& operator=(const EventStore&) = delete;
  EventStore(EventStore&&) noexcept = default;
  EventStore& operator=(EventStore&&) noexcept = default;
  ~EventStore() = default;

  // The copy is valid for as long as this store, even if the store is moved.
  Event keep(const Event& event);

 private:
  std::vector<std::vector<std::byte>> blocks_;
  std::span<std::byte> free_;
  std::vector<std::vector<Extra>> extras_;
};

}  // namespace hindsight
