#pragma once

#include <cmath>
#include <string_view>

#include "base/text/timestamp.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight {

// Checks what the types of an event cannot promise. Whatever writes or reads a batch or a trace runs this one
// check, so each accepts exactly what the others produce.
class EventCheck {
 public:
  EventCheck() = default;
  explicit EventCheck(const Event& event);

  // The two halves of the constructor, for a caller that already knows the event's type.
  template <class Record>
  HINDSIGHT_INLINE void check_fields(const Record& record) {
    for_each_field(record, [this](const Field& field, const auto& member) { this->check(field, member); });
  }
  void check_rest(const Event& event) {
    if (!std::isfinite(event.time)) fail("time", "is not a finite number");
    if (!event.extra.empty() || std::holds_alternative<event::Unknown>(event.body))
      check_unknown_parts(event);
  }

  bool passed() const { return problem_ == nullptr; }
  // Reads as: field "key" is above 32767.
  std::string problem() const { return "field \"" + std::string(field_) + "\" " + problem_; }
  // The size of the event's text and lists, with the names in them spelt out.
  std::size_t unfolded_bytes() const { return bytes_; }

 private:
  void fail(std::string_view field, const char* problem) {
    if (problem_ != nullptr) return;
    field_ = field;
    problem_ = problem;
  }

  void add_bytes(std::string_view field, std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > limits::kMaxEventBytes) fail(field, "takes the event's text and lists past 256 KiB");
  }

  void check_unknown_parts(const Event& event);

  template <class Item>
  void check_list(const Field& field, std::span<const Item> list) {
    if (list.size() > limits::kMaxListItems) return fail(field.name, "has more than 4096 items");
    std::size_t bytes = list.size_bytes();
    for (const Item& item : list) {
      if constexpr (std::is_same_v<Item, Name>) {
        if (!item) fail(field.name, "holds an empty name");
        bytes += item.text().size();
      } else {
        check_fields(item);
        for_each_field(item, [&bytes]<class Member>(const Field&, const Member& member) {
          if constexpr (std::is_same_v<Member, Name>) bytes += member.text().size();
        });
      }
    }
    add_bytes(field.name, bytes);
  }

  template <class Member>
  HINDSIGHT_INLINE void check(const Field& field, const Member& member) {
    if constexpr (kIsOptional<Member>) {
      if (member) check(field, *member);
    } else if constexpr (kIsList<Member>) {
      if (!member.empty()) check_list(field, member);
    } else if constexpr (std::is_same_v<Member, Name>) {
      if (field.needed && !member) fail(field.name, "is missing or empty");
    } else if constexpr (std::is_same_v<Member, std::uint16_t>) {
      if (member > limits::kMaxKey) fail(field.name, "is above 32767, the highest key");
    } else if constexpr (std::is_same_v<Member, double>) {
      if (!std::isfinite(member)) fail(field.name, "is not a finite number");
    } else if constexpr (std::is_enum_v<Member>) {
      if (static_cast<std::size_t>(member) >= value_names(member).size())
        fail(field.name, "has an unknown value");
    } else if constexpr (std::is_same_v<Member, std::string_view>) {
      add_bytes(field.name, member.size());
      if (field.json && field.needed && member.empty()) fail(field.name, "is missing or empty");
      if (field.timestamp && !member.empty() && !parse_timestamp(member)) {
        fail(field.name, "is not an RFC 3339 time, such as 2025-03-14T09:26:00Z");
      }
    }
  }

  std::string_view field_;
  const char* problem_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace hindsight
