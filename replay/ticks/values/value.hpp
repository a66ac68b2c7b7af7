#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace hindsight::replay::ticks {

// A hash of a JSON value that ignores spaces, escapes, the order of an object's fields and the spelling of
// numbers. A whole number below 2^64 counts exactly, and any other as its nearest double. Text that is not
// JSON counts as a string, which is how a trace writes it.
std::uint64_t digest_of(std::string_view json);

// An input or a state that a rule keeps. Copies share their text, which counts against the match's budget.
class Value {
 public:
  Value() = default;
  explicit Value(std::string_view json);

  // Shares the text of `likely` if that is spelt the same, as one tick's result and the next one's start are.
  static Value of(std::string_view json, const Value& likely) {
    return json == likely.json() ? likely : Value(json);
  }

  std::string_view json() const { return {text_.get(), size_}; }
  // The default one is absent.
  explicit operator bool() const { return size_ != 0; }
  friend bool operator==(const Value& a, const Value& b) { return a.digest_ == b.digest_; }

 private:
  std::shared_ptr<char[]> text_;  // NOLINT(modernize-avoid-c-arrays): one allocation holds count and text.
  std::size_t size_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace hindsight::replay::ticks
