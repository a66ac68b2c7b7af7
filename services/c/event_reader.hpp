#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include <hindsight/event_sink.hpp>

#include "schemas/c_events.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::c {

inline std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

// Turns the C structs into C++ ones. It reuses its memory, so only a new name or a longer list allocates.
class EventReader {
 public:
  explicit EventReader(EventSink& sink) : sink_(&sink) {}

  // False if there is no such type. The event's lists are valid until the next call.
  bool read_event(std::uint32_t type, const void* from, std::size_t fields, EventBody& to) {
    std::apply([](auto&... pool) { ((pool.used = 0), ...); }, pools_);
    return read_c_event(*this, type, from, fields, to);
  }

  // The rest is for the generated code.
  void read(Name& to, const char* from) { to = sink_->intern(text_of(from)); }
  static void read(std::string_view& to, const char* from) { to = text_of(from); }

  template <class To, class From>
  void read(To& to, const From& from) {
    if constexpr (std::is_class_v<From>) {
      read_c(*this, from, to);
    } else {
      to = static_cast<To>(from);
    }
  }

  template <class To, class From>
  void read(std::span<const To>& to, const From* from, std::size_t count) {
    auto& [lists, used] = std::get<Pool<To>>(pools_);
    if (used == lists.size()) lists.emplace_back();
    std::vector<To>& list = lists[used++];
    // One item past the limit is enough to have the event refused.
    list.resize(from != nullptr ? std::min(count, limits::kMaxListItems + 1) : 0);
    for (std::size_t index = 0; index < list.size(); ++index) read(list[index], from[index]);
    to = list;
  }

 private:
  template <class Item>
  struct Pool {
    std::vector<std::vector<Item>> lists;
    std::size_t used = 0;
  };

  EventSink* sink_;
  std::tuple<Pool<Name>, Pool<Modifier>, Pool<AttributeValue>, Pool<Label>> pools_;
};

}  // namespace hindsight::c
