#include "schemas/events/flat_event.hpp"

#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "schemas/events/event_fields.hpp"

namespace hindsight {
namespace {

// Followed by the event's struct, the contents of its lists and text in field order, then each Extra and its
// text.
struct FlatHeader {
  Stamp stamp;
  std::uint32_t type = 0;
  std::uint32_t extras = 0;
};

constexpr std::size_t padded(std::size_t size) { return (size + kFlatAlignment - 1) & ~(kFlatAlignment - 1); }

// Calls visit(view) for each list or text of an event's struct.
template <class Body, class Visitor>
HINDSIGHT_INLINE void for_each_view(Body& body, Visitor visit) {
  for_each_field(body, [&visit]<class Member>(const Field&, Member& member) {
    using Type = std::remove_const_t<Member>;
    if constexpr (kIsList<Type> || std::is_same_v<Type, std::string_view>) {
      visit(member);
    } else if constexpr (kIsOptional<Type>) {
      if constexpr (kIsList<typename Type::value_type>) {
        if (member) visit(*member);
      }
    }
  });
}

template <class View>
std::size_t bytes_of(const View& view) {
  return view.size() * sizeof(typename View::value_type);
}

std::byte* put(std::byte* at, const void* data, std::size_t size) {
  if (size != 0) std::memcpy(at, data, size);
  return at + padded(size);
}

template <class Body>
std::size_t flatten_as(const Stamp& stamp, std::size_t type, const Body& body, std::span<const Extra> extra,
                       std::span<std::byte> out) {
  static_assert(std::is_trivially_copyable_v<Body> && alignof(Body) <= kFlatAlignment);
  std::size_t size = sizeof(FlatHeader) + padded(sizeof body);
  for_each_view(body, [&size](const auto& view) { size += padded(bytes_of(view)); });
  for (const Extra& field : extra) size += sizeof field + padded(field.json.size());
  if (size > out.size()) return size;

  // Built in place: copying a header that was only just written would stall until those stores had landed.
  new (out.data())
      FlatHeader{stamp, static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(extra.size())};
  std::byte* at = put(out.data() + sizeof(FlatHeader), &body, sizeof body);
  for_each_view(body, [&at](const auto& view) { at = put(at, view.data(), bytes_of(view)); });
  for (const Extra& field : extra)
    at = put(put(at, &field, sizeof field), field.json.data(), field.json.size());
  return size;
}

template <class View>
void point_at(View& view, const std::byte*& at) {
  view = View(reinterpret_cast<const typename View::value_type*>(at), view.size());
  at += padded(bytes_of(view));
}

template <std::size_t Type>
const std::byte* view_as(const std::byte* at, EventBody& into) {
  auto& body = into.emplace<Type>();
  std::memcpy(&body, at, sizeof body);
  at += padded(sizeof body);
  for_each_view(body, [&at](auto& view) { point_at(view, at); });
  return at;
}

constexpr auto kViewers = []<std::size_t... Type>(std::index_sequence<Type...>) {
  return std::array{&view_as<Type>...};
}(std::make_index_sequence<kEventTypes>());

}  // namespace

std::size_t flatten(const Stamp& stamp, const EventBody& body, std::span<const Extra> extra,
                    std::span<std::byte> out) {
  return std::visit([&](const auto& typed) { return flatten_as(stamp, body.index(), typed, extra, out); },
                    body);
}

std::size_t view_flat(const std::byte* flat, Event& event, std::vector<Extra>& extra) {
  FlatHeader header;
  std::memcpy(&header, flat, sizeof header);
  event.seq = header.stamp.seq;
  event.frame = header.stamp.frame;
  event.time = header.stamp.time;
  const std::byte* at = kViewers[header.type](flat + sizeof header, event.body);
  extra.resize(header.extras);
  for (Extra& field : extra) {
    std::memcpy(&field, at, sizeof field);
    at += sizeof field;
    point_at(field.json, at);
  }
  event.extra = extra;
  return static_cast<std::size_t>(at - flat);
}

}  // namespace hindsight
