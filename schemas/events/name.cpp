#include <algorithm>

#include <hindsight/name.hpp>

namespace hindsight {

// Open addressing in a table that is at most half full: reading a trace interns several names a line.
std::size_t Names::slot_of(std::string_view text, std::size_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot] != nullptr && (slots_[slot]->hash != hash || slots_[slot]->text != text)) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

Name Names::find(std::string_view text) const {
  return slots_.empty() ? Name() : Name(slots_[slot_of(text, std::hash<std::string_view>()(text))]);
}

Name Names::intern(std::string_view text) {
  if (text.empty()) return {};
  if (2 * entries_.size() >= slots_.size()) {
    slots_.assign(std::max<std::size_t>(64, 2 * slots_.size()), nullptr);
    for (const Name::Entry& entry : entries_) slots_[slot_of(entry.text, entry.hash)] = &entry;
  }
  const std::size_t hash = std::hash<std::string_view>()(text);
  const Name::Entry*& slot = slots_[slot_of(text, hash)];
  if (slot == nullptr) {
    entries_.push_back({std::string(text), static_cast<std::uint32_t>(entries_.size() + 1), hash});
    slot = &entries_.back();
  }
  return Name(slot);
}

}  // namespace hindsight
