#include <algorithm>
#include <cstring>
#include <utility>

#include <hindsight/name.hpp>

namespace hindsight {

// Open addressing in a table that is at most half full: reading a trace interns several names a line.
std::size_t Names::slot_of(std::string_view text) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(text) & mask;
  while (slots_[slot] != nullptr && slots_[slot]->text() != text) slot = (slot + 1) & mask;
  return slot;
}

Name Names::find(std::string_view text) const {
  return slots_.empty() ? Name() : Name(slots_[slot_of(text)]);
}

// A match can name a million actors, so the entries and their texts are packed into blocks.
const Name::Entry* Names::add(std::string_view text) {
  constexpr std::size_t kLeastRoom = 64;
  constexpr std::size_t kMostRoom = 8192;
  const std::size_t needed = 2 + text.size() / sizeof(Name::Entry);
  size_ = size() + 1;
  if (blocks_.empty()) block_bytes_ = 0;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < needed) {
    blocks_.emplace_back().reserve(std::max(needed, std::clamp(2 * size_, kLeastRoom, kMostRoom)));
    block_bytes_ += blocks_.back().capacity() * sizeof(Name::Entry);
  }
  std::vector<Name::Entry>& block = blocks_.back();
  block.resize(block.size() + needed);
  Name::Entry* entry = &block[block.size() - needed];
  *entry = {static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(text.size())};
  std::memcpy(entry + 1, text.data(), text.size());
  return entry;
}

Name Names::intern(std::string_view text) {
  if (text.empty()) return {};
  if (2 * size() >= slots_.size()) {
    std::vector<const Name::Entry*> larger(std::max<std::size_t>(64, 2 * slots_.size()));
    for (const Name::Entry* entry : std::exchange(slots_, std::move(larger))) {
      if (entry != nullptr) slots_[slot_of(entry->text())] = entry;
    }
  }
  const Name::Entry*& slot = slots_[slot_of(text)];
  if (slot == nullptr) slot = add(text);
  return Name(slot);
}

}  // namespace hindsight
