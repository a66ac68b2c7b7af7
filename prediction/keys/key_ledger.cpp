#include "prediction/keys/key_ledger.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

bool is_due(When when, const KeyRecord& record) {
  return (record.rejected && when != When::caught_up) || (record.caught_up && when != When::rejected);
}

}  // namespace

std::uint16_t KeyLedger::next_number() const { return key_after(newest_); }

KeyRecord& KeyLedger::issue(std::uint16_t parent) {
  assert(!is_full());
  assert(parent == 0 || find(parent) != nullptr);
  newest_ = next_number();
  const std::uint16_t root = parent != 0 ? find(parent)->root : newest_;
  records_.push({.number = newest_, .parent = parent, .root = root});
  return records_[records_.size() - 1];
}

std::size_t KeyLedger::index_of(std::uint16_t number) const {
  assert(!records_.empty());
  return key_distance(records_.begin()->number, number);
}

KeyRecord* KeyLedger::find(std::uint16_t number) {
  if (number == 0 || number > kLastKey || records_.empty()) return nullptr;
  const std::size_t index = index_of(number);
  return index < records_.size() ? &records_[index] : nullptr;
}

std::size_t KeyLedger::count_pending() const {
  return std::ranges::count_if(records_, &KeyRecord::is_pending);
}

void KeyLedger::bind(Binding binding) {
  assert(find(binding.key) != nullptr);
  std::vector<Binding>& bindings = find(find(binding.key)->root)->bindings;
  // One allocation then holds the usual cost, cooldown and an effect or two.
  bindings.reserve(4);
  bindings.push_back(std::move(binding));
}

void KeyLedger::catch_up(std::uint16_t number) {
  KeyRecord* record = find(number);
  if (record == nullptr || record->caught_up) return;
  record->caught_up = true;
  run_due(record->root);
}

std::vector<KeyRecord> KeyLedger::reject(std::uint16_t number) {
  assert(find(number) != nullptr);
  std::vector<KeyRecord> rejected;
  const std::uint16_t root = find(number)->root;
  for (std::size_t i = index_of(number); i < records_.size() && records_[i].root == root; ++i) {
    KeyRecord& record = records_[i];
    const KeyRecord* parent = find(record.parent);
    if (record.rejected || (record.number != number && (parent == nullptr || !parent->rejected))) continue;
    record.rejected = true;
    rejected.push_back({.number = record.number, .actor = record.actor, .ability = record.ability});
  }
  run_due(root);
  std::ranges::reverse(rejected);
  return rejected;
}

void KeyLedger::sweep(const std::function<void(std::uint16_t number)>& announce) {
  std::vector<std::uint16_t> roots;
  for (KeyRecord& record : records_) {
    const KeyRecord* parent = find(record.parent);
    const bool pending = record.is_pending();
    if (pending) announce(record.number);
    record.rejected = record.rejected || pending || (parent != nullptr && parent->rejected);
    record.unanswered = false;
    if (!record.bindings.empty()) roots.push_back(record.number);
  }
  std::for_each(roots.rbegin(), roots.rend(), [this](std::uint16_t root) { run_due(root); });
  records_ = {};
}

// A callback may do anything, even disconnect, so nothing is held across one.
void KeyLedger::run_due(std::uint16_t root) {
  while (KeyRecord* record = find(root)) {
    std::vector<Binding>& bindings = record->bindings;
    const auto due = std::find_if(bindings.rbegin(), bindings.rend(), [this](const Binding& binding) {
      return is_due(binding.when, *find(binding.key));
    });
    if (due == bindings.rend()) return;
    const std::function<void()> callback = std::move(due->callback);
    bindings.erase(std::next(due).base());
    callback();
  }
}

void KeyLedger::retire() {
  while (!records_.empty()) {
    // A rejected key is kept for its catch-up, unless that would hold up new keys.
    const bool crowded = records_.size() > kMaxKeysInFlight / 2;
    const auto is_finished = [crowded](const KeyRecord& record) {
      return !record.open && !record.is_pending() && (record.caught_up || crowded);
    };
    const std::uint16_t root = records_.front().root;
    const auto end = std::ranges::find_if(
        records_, [&](const KeyRecord& record) { return record.root != root || !is_finished(record); });
    if (end != records_.end() && end->root == root) return;
    for (auto count = end - records_.begin(); count != 0; --count) records_.pop();
  }
}

}  // namespace hindsight::prediction::detail
