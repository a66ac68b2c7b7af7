#include "storage/payload/packed_reader.hpp"

#include <array>

#include "base/text/utf8.hpp"

namespace hindsight::storage {

void PackedReader::use_names(std::span<const std::string_view> table) {
  table_.assign(1, Name());
  for (const std::string_view text : table) {
    if (text.empty() || text.size() > limits::kMaxNameBytes || !is_utf8(text))
      throw Damage("one of its names is empty, too long or not UTF-8");
    table_.push_back(names_->intern(text));
  }
}

Seq PackedReader::open(const PackedParts& parts, SeqRange seqs) {
  left_ = 0;
  uses_ = ByteReader(parts.uses);
  readings_ = ByteReader(parts.clock);
  bodies_ = ByteReader(parts.bodies);
  const std::uint64_t dropped = readings_.varint();
  if (dropped >= seqs.first || seqs.last < seqs.first || seqs.last > limits::kMaxSeq ||
      seqs.events() > limits::kMaxBatchEvents) {
    throw Damage("its events' numbers are out of range");
  }
  clock_ = PackedClock(readings_);
  last_ = {};
  event_ = {.seq = seqs.first - 1};
  left_ = seqs.events();
  return event_.seq - dropped;
}

void PackedReader::refuse(std::string_view problem) const {
  throw Damage("event #{}: {}", event_.seq, problem);
}

template <class Item>
std::span<const Item> PackedReader::read_list() {
  const std::span<Item> list = lists_.add<Item>(bodies_.varint());
  for (Item& item : list) {
    if constexpr (std::is_same_v<Item, Name>) {
      item = read<Name>();
    } else {
      for_each_field(item, [&]<class Member>(const Field&, Member& member) { member = read<Member>(); });
    }
  }
  return list;
}

template <class Member>
HINDSIGHT_INLINE Member PackedReader::read() {
  if constexpr (std::is_same_v<Member, std::optional<std::uint64_t>>) {
    return bodies_.change(last_.order);
  } else if constexpr (kIsOptional<Member>) {
    return read<typename Member::value_type>();
  } else if constexpr (kIsList<Member>) {
    return read_list<typename Member::value_type>();
  } else if constexpr (std::is_same_v<Member, Name>) {
    const std::uint64_t number = uses_.varint();
    if (number >= table_.size()) refuse("it uses a name that is not in the batch's table");
    return table_[number];
  } else if constexpr (std::is_same_v<Member, std::string_view>) {
    const std::string_view text = bodies_.text();
    if (!is_utf8(text)) refuse("its text is not UTF-8");
    return text;
  } else if constexpr (std::is_same_v<Member, double>) {
    return read_real(bodies_);
  } else if constexpr (std::is_same_v<Member, bool>) {
    return true;
  } else if constexpr (std::is_same_v<Member, std::uint16_t>) {
    return static_cast<Member>(bodies_.change(last_.key));
  } else if constexpr (std::is_same_v<Member, std::uint64_t>) {
    return bodies_.change(last_.handle);
  } else {
    return static_cast<Member>(static_cast<std::uint8_t>(bodies_.varint()));
  }
}

template <std::size_t Type>
void PackedReader::read_body(PackedReader& self, std::uint64_t given, EventCheck& check) {
  auto& body = self.event_.body.emplace<Type>();
  for_each_field(body, [&]<class Member>(const Field&, Member& member) {
    given >>= 1U;
    if ((given & 1U) != 0) member = self.read<Member>();
  });
  if (given > 1) self.refuse("it has a field that this build does not know");
  check.check_fields(body);
}

std::span<const Extra> PackedReader::read_extra() {
  extra_.resize(std::min<std::uint64_t>(bodies_.varint(), limits::kMaxListItems + 1));
  for (Extra& extra : extra_) {
    extra = {read<Name>(), read<std::string_view>(), static_cast<std::uint16_t>(bodies_.varint())};
  }
  return extra_;
}

Event* PackedReader::next() {
  static constexpr auto kReaders = []<std::size_t... Type>(std::index_sequence<Type...>) {
    return std::array{&PackedReader::read_body<Type>...};
  }(std::make_index_sequence<kEventTypes>());

  if (left_ == 0) return nullptr;
  ++event_.seq;
  const std::uint64_t first = bodies_.varint();
  if (first >> 1U >= kEventTypes) refuse("it has a type that this build does not know");
  if ((first & 1U) != 0) {
    const ClockReading reading = clock_.read(readings_);
    event_.frame = reading.frame;
    event_.time = reading.time;
  }
  const std::uint64_t given = bodies_.varint();
  EventCheck check;
  lists_.clear();
  kReaders[first >> 1U](*this, given, check);
  event_.extra = (given & 1U) != 0 ? read_extra() : std::span<const Extra>();
  check.check_rest(event_);
  if (!check.passed()) refuse(check.problem());
  if (--left_ == 0 && !(uses_.is_done() && readings_.is_done() && bodies_.is_done()))
    refuse("bytes follow it, though it is the last");
  return &event_;
}

}  // namespace hindsight::storage
