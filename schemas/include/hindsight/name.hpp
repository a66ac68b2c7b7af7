#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight {

// An interned string: an actor, an ability, a tag. It is as cheap to copy and compare as a pointer, may be
// read from any thread, and is valid for as long as the Names that made it. The default one is absent.
class Name {
 public:
  constexpr Name() = default;

  std::string_view text() const { return entry_ != nullptr ? entry_->text() : std::string_view(); }
  // 1, 2, 3… in the order of interning; 0 if absent.
  std::uint32_t id() const { return entry_ != nullptr ? entry_->id : 0; }

  explicit operator bool() const { return entry_ != nullptr; }
  // Names from different tables are never equal, whatever their text.
  friend bool operator==(Name, Name) = default;

 private:
  friend class Names;
  friend struct std::hash<Name>;

  // Its text follows it in memory, and ends with a zero.
  struct Entry {
    std::uint32_t id;
    std::uint32_t size;

    std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  };

  explicit Name(const Entry* entry) : entry_(entry) {}

  const Entry* entry_ = nullptr;
};

// A table of names. One thread at a time may use it. Moving it keeps its names valid.
class Names {
 public:
  Names() = default;
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;
  Names(Names&&) noexcept = default;
  Names& operator=(Names&&) noexcept = default;
  ~Names() = default;

  // The same text always gives the same name. Empty text gives the absent one.
  Name intern(std::string_view text);
  // Absent if the text was never interned.
  Name find(std::string_view text) const;
  std::size_t size() const { return blocks_.empty() ? 0 : size_; }

 private:
  friend struct NamesMemory;

  std::size_t slot_of(std::string_view text) const;
  const Name::Entry* add(std::string_view text);

  std::vector<std::vector<Name::Entry>> blocks_;  // None grows past the room that it began with.
  std::size_t size_ = 0;
  std::size_t block_bytes_ = 0;
  std::vector<const Name::Entry*> slots_;
};

}  // namespace hindsight

template <>
struct std::hash<hindsight::Name> {
  std::size_t operator()(hindsight::Name name) const noexcept {
    return std::hash<const void*>()(name.entry_);
  }
};
