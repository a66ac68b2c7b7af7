#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <hindsight/prediction/key.hpp>

#include "base/containers/queue.hpp"

namespace hindsight::prediction::detail {

enum class When : std::uint8_t { rejected, caught_up, resolved };

struct Binding {
  std::uint16_t key = 0;
  When when = When::resolved;
  std::function<void()> callback{};
};

struct KeyRecord {
  std::uint16_t number = 0;
  std::uint16_t parent = 0;
  std::uint16_t root = 0;
  // The activation that it requested, if any.
  ActorId actor = ActorId::none;
  AbilityId ability = AbilityId::none;
  bool unanswered = false;
  bool open = true;
  bool caught_up = false;
  bool rejected = false;
  bool marked_stale = false;
  // The root of a chain holds the bindings of all its keys, oldest first, so that they can be undone in one
  // order.
  std::vector<Binding> bindings{};

  bool is_resolved() const { return caught_up || rejected; }
  bool is_pending() const { return unanswered || !is_resolved(); }
};

// A client's keys in flight, and the callbacks bound to them.
//
// The records have consecutive numbers, so a key is found by subtraction. Windows nest, so a chain is a run
// of records. It is kept whole until all of it is finished: a rejection can still come after a catch-up.
class KeyLedger {
 public:
  std::uint16_t next_number() const;
  bool is_full() const { return records_.size() >= kMaxKeysInFlight; }
  // Makes the record of the next key. `parent` is 0, or the key in scope. The ledger must not be full.
  KeyRecord& issue(std::uint16_t parent);
  // Returns null if the key was never issued, or has been retired. It is valid until a key is either.
  KeyRecord* find(std::uint16_t number);
  std::size_t count_pending() const;

  // Keeps a callback until it is due. Its key must be on record.
  void bind(Binding binding);
  void catch_up(std::uint16_t number);
  // Also rejects the key's descendants. Returns the records that this rejected, newest first, without
  // bindings.
  std::vector<KeyRecord> reject(std::uint16_t number);
  // Rejects every pending key, each announced first, and then forgets them all.
  void sweep(const std::function<void(std::uint16_t number)>& announce);
  // Forgets the oldest chains that nothing more can happen to.
  void retire();

 private:
  std::size_t index_of(std::uint16_t number) const;
  void run_due(std::uint16_t root);

  Queue<KeyRecord> records_;
  std::uint16_t newest_ = 0;
};

}  // namespace hindsight::prediction::detail
