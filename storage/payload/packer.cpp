#include "storage/payload/packer.hpp"

#include "schemas/events/event_fields.hpp"

namespace hindsight::storage {
namespace {

// Whether a field differs from what it is in an event that does not give it.
template <class Member>
HINDSIGHT_INLINE bool is_given(const Member& member) {
  if constexpr (kIsList<Member> || std::is_same_v<Member, std::string_view>) {
    return !member.empty();
  } else if constexpr (std::is_same_v<Member, double>) {
    return !same_bits(member, 0);
  } else {
    return static_cast<bool>(member);
  }
}

}  // namespace

void Packer::start(const BatchHeader& header) {
  names_.clear();
  readings_.clear();
  last_ = {};
  for (ByteWriter* part : {&uses_, &clock_, &bodies_, &whole_}) part->clear();
  clock_.varint(header.first_seq - 1 - header.previous_seq);
}

template <class Member>
HINDSIGHT_INLINE void Packer::put(const Member& member) {
  if constexpr (std::is_same_v<Member, std::optional<std::uint64_t>>) {
    bodies_.change(last_.order, *member);
  } else if constexpr (kIsOptional<Member>) {
    put(*member);
  } else if constexpr (kIsList<Member>) {
    bodies_.varint(member.size());
    for (const auto& item : member) {
      if constexpr (std::is_same_v<typename Member::value_type, Name>) {
        put(item);
      } else {
        for_each_field(item, [this](const Field&, const auto& part) { this->put(part); });
      }
    }
  } else if constexpr (std::is_same_v<Member, Name>) {
    uses_.varint(member ? names_.number_of(member.id(), member.text()) : 0);
  } else if constexpr (std::is_same_v<Member, std::string_view>) {
    bodies_.text(member);
  } else if constexpr (std::is_same_v<Member, double>) {
    put_real(bodies_, member);
  } else if constexpr (std::is_same_v<Member, std::uint16_t>) {
    bodies_.change(last_.key, member);
  } else if constexpr (std::is_same_v<Member, std::uint64_t>) {
    bodies_.change(last_.handle, member);
  } else {
    static_assert(std::is_enum_v<Member>, "the packed form has no encoding for a field of this type");
    bodies_.varint(static_cast<std::uint64_t>(member));
  }
}

// A field that a later schema appends takes a higher bit, so an event without it packs as it did before.
template <class Body>
void Packer::put_body(const Body& body, bool has_extra) {
  std::uint64_t given = has_extra ? 1 : 0;
  unsigned bit = 0;
  for_each_field(
      body, [&](const Field&, const auto& member) { given |= std::uint64_t{is_given(member)} << ++bit; });
  bodies_.varint(given);
  for_each_field(body, [&]<class Member>(const Field&, const Member& member) {
    if constexpr (!std::is_same_v<Member, bool>) {
      if (is_given(member)) put(member);
    }
  });
}

void Packer::add(const Event& event) {
  const bool clock_moved = readings_.empty() || readings_.back().frame != event.frame ||
                           !same_bits(readings_.back().time, event.time);
  if (clock_moved) readings_.push_back({event.frame, event.time});
  bodies_.varint(event.body.index() << 1U | (clock_moved ? 1U : 0U));
  std::visit([&](const auto& body) { put_body(body, !event.extra.empty()); }, event.body);
  if (event.extra.empty()) return;
  bodies_.varint(event.extra.size());
  for (const Extra& extra : event.extra) {
    put(extra.name);
    bodies_.text(extra.json);
    bodies_.varint(extra.modifier);
  }
}

std::string Packer::finish() {
  PackedClock::put(clock_, readings_);
  join_packed(whole_, names_.names(), {uses_.view(), clock_.view(), bodies_.view()});
  return std::string(whole_.view());
}

}  // namespace hindsight::storage
