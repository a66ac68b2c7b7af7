#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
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

  std::string_view text() const {
    return entry_ != nullptr ? std::string_view(entry_->text) : std::string_view();
  }
  // 1, 2, 3… in the order of interning; 0 if absent.
  std::uint32_t id() const { return entry_ != nullptr ? entry_->id : 0; }

  explicit operator bool() const { return entry_ != nullptr; }
  // Names from different tables are never equal, whatever their text.
  friend bool operator==(Name, Name) = default;

 private:
  friend class Names;
  friend struct std::hash<Name>;

  struct Entry {
    std::string text;
    std::uint32_t id;
    std::size_t hash;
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
  Names(Names&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque may allocate.
  Names& operator=(Names&&) = default;
  ~Names() = default;

  // The same text always gives the same name. Empty text gives the absent one.
  Name intern(std::string_view text);
  // Absent if the text was never interned.
  Name find(std::string_view text) const;
  std::size_t size() const { return entries_.size(); }

 private:
  std::size_t slot_of(std::string_view text, std::size_t hash) const;

  std::deque<Name::Entry> entries_;
  std::vector<const Name::Entry*> slots_;
};

}  // namespace hindsight

template <>
struct std::hash<hindsight::Name> {
  std::size_t operator()(hindsight::Name name) const noexcept {
    return std::hash<const void*>()(name.entry_);
  }
};
