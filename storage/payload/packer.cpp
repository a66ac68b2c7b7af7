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
  for (std::string* part : {&uses_, &clock_, &bodies_, &whole_}) part->clear();
  put_varint(clock_, header.first_seq - 1 - header.previous_seq);
}

template <class Member>
HINDSIGHT_INLINE void Packer::put(const Member& member) {
  if constexpr (std::is_same_v<Member, std::optional<std::uint64_t>>) {
    put_change(bodies_, last_.order, *member);
  } else if constexpr (kIsOptional<Member>) {
    put(*member);
  } else if constexpr (kIsList<Member>) {
    put_varint(bodies_, member.size());
    for (const auto& item : member) {
      if constexpr (std::is_same_v<typename Member::value_type, Name>) {
        put(item);
      } else {
        for_each_field(item, [this](const Field&, const auto& part) { this->put(part); });
      }
    }
  } else if constexpr (std::is_same_v<Member, Name>) {
    put_varint(uses_, member ? names_.number_of(member.id(), member.text()) : 0);
  } else if constexpr (std::is_same_v<Member, std::string_view>) {
    put_text(bodies_, member);
  } else if constexpr (std::is_same_v<Member, double>) {
    put_real(bodies_, member);
  } else if constexpr (std::is_same_v<Member, std::uint16_t>) {
    put_change(bodies_, last_.key, member);
  } else if constexpr (std::is_same_v<Member, std::uint64_t>) {
    put_change(bodies_, last_.handle, member);
  } else {
    static_assert(std::is_enum_v<Member>, "the packed form has no encoding for a field of this type");
    put_varint(bodies_, static_cast<std::uint64_t>(member));
  }
}

// A field that a later schema appends takes a higher bit, so an event without it packs as it did before.
template <class Body>
void Packer::put_body(const Body& body, bool has_extra) {
  std::uint64_t given = has_extra ? 1 : 0;
  unsigned bit = 0;
  for_each_field(
      body, [&](const Field&, const auto& member) { given |= std::uint64_t{is_given(member)} << ++bit; });
  put_varint(bodies_, given);
  for_each_field(body, [this]<class Member>(const Field&, const Member& member) {
    if constexpr (!std::is_same_v<Member, bool>) {
      if (is_given(member)) put(member);
    }
  });
}

void Packer::add(const Event& event) {
  const bool clock_moved = readings_.empty() || readings_.back().frame != event.frame ||
                           !same_bits(readings_.back().time, event.time);
  if (clock_moved) readings_.push_back({event.frame, event.time});
  put_varint(bodies_, event.body.index() << 1U | (clock_moved ? 1U : 0U));
  std::visit([&](const auto& body) { put_body(body, !event.extra.empty()); }, event.body);
  if (event.extra.empty()) return;
  put_varint(bodies_, event.extra.size());
  for (const Extra& extra : event.extra) {
    put(extra.name);
    put_text(bodies_, extra.json);
    put_varint(bodies_, extra.modifier);
  }
}

std::string Packer::finish() {
  PackedClock::put(clock_, readings_);
  join_packed(whole_, names_.names(), {uses_, clock_, bodies_});
  return whole_;
}

}  // namespace hindsight::storage
