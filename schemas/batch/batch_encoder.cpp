#include "schemas/batch/batch_encoder.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/text/utf8.hpp"
#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/batch_generated.h"

namespace hindsight {
namespace {

template <class Member>
constexpr std::size_t wire_width() {
  if constexpr (kIsOptional<Member>) {
    return wire_width<typename Member::value_type>();
  } else if constexpr (kIsList<Member> || std::is_same_v<Member, std::string_view>) {
    return sizeof(flatbuffers::uoffset_t);
  } else {
    return std::is_same_v<Member, Name> ? sizeof(std::uint16_t) : sizeof(Member);
  }
}

// Lists and text are the only fields as wide as an offset.
template <class Member>
constexpr bool kIsReference = wire_width<Member>() == sizeof(flatbuffers::uoffset_t);

}  // namespace

class BatchEncoder::Builder {
 public:
  Builder(Output output, std::size_t seal_events) : output_(std::move(output)), seal_events_(seal_events) {}

  void start(std::string_view match, std::string_view source, Seq previous_seq) {
    seal();
    header_ = {.match = repair_utf8(match, limits::kMaxNameBytes),
               .source = repair_utf8(source, limits::kMaxNameBytes),
               .previous_seq = previous_seq};
  }

  void add(const Event& event, std::size_t unfolded_bytes) {
    if (event.seq != header_.last_seq + 1) seal();
    if (events_.empty()) header_.first_seq = event.seq;
    header_.last_seq = event.seq;
    if (ticks_.empty() || ticks_.back().frame() != event.frame || ticks_.back().time() != event.time) {
      ticks_.emplace_back(event.time, event.frame, 1);
    } else {
      ticks_.back() = {event.time, event.frame, ticks_.back().events() + 1};
    }
    const auto extra = event.extra.empty() ? ExtraList() : write_extra(event.extra);
    const flatbuffers::uoffset_t body =
        std::visit([this](const auto& typed) { return write_table(typed); }, event.body);
    events_.push_back(
        wire::CreateEvent(buffer_, static_cast<wire::Body>(event.body.index() + 1), body, extra));
    unfolded_bytes_ += unfolded_bytes;
    if (seal_events_ != kNeverFull && is_full()) seal();
  }

  void seal() {
    if (events_.empty()) return;
    const auto events = buffer_.CreateVector(events_);
    const auto ticks = buffer_.CreateVectorOfStructs(ticks_);
    std::vector<flatbuffers::Offset<flatbuffers::String>> texts;
    texts.reserve(names_.size());
    for (const Name name : names_) {
      texts.push_back(write_text(name.text(), limits::kMaxNameBytes));
      name_slots_[name.id()] = {};
    }
    const auto names = buffer_.CreateVector(texts);
    const auto match = buffer_.CreateString(header_.match);
    const auto source = buffer_.CreateString(header_.source);
    wire::FinishBatchBuffer(buffer_,
                            wire::CreateBatch(buffer_, kBatchVersion, match, source, header_.first_seq,
                                              header_.previous_seq, names, ticks, events));
    SealedBatch sealed{header_, std::string(finished_bytes(buffer_))};
    header_.previous_seq = header_.last_seq;
    buffer_.Clear();
    events_.clear();
    ticks_.clear();
    names_.clear();
    name_bytes_ = unfolded_bytes_ = 0;
    output_(std::move(sealed));
  }

 private:
  using ExtraList = flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<wire::Extra>>>;

  struct NameSlot {
    Name name;
    std::uint16_t index = 0;
  };

  // Leaves room under every limit for one more event of the largest size.
  bool is_full() const {
    const std::size_t bytes = buffer_.GetSize() + name_bytes_ +
                              events_.size() * sizeof(flatbuffers::uoffset_t) +
                              ticks_.size() * sizeof(wire::Tick);
    return events_.size() >= seal_events_ || bytes >= limits::kSealBatchBytes ||
           names_.size() >= limits::kMaxBatchNames / 2 || unfolded_bytes_ >= limits::kMaxUnfoldedBytes / 2;
  }

  std::uint16_t index_of(Name name) {
    if (!name) return 0;
    if (name.id() >= name_slots_.size()) name_slots_.resize(2 * std::size_t{name.id()});
    NameSlot& slot = name_slots_[name.id()];
    if (slot.name != name) {
      constexpr std::size_t kStringOverhead = 12;
      names_.push_back(name);
      name_bytes_ += name.text().size() + kStringOverhead;
      slot = {name, static_cast<std::uint16_t>(names_.size())};
    }
    return slot.index;
  }

  template <class Scalar>
  auto to_wire(Scalar value) {
    if constexpr (std::is_same_v<Scalar, Name>) {
      return index_of(value);
    } else if constexpr (sizeof value == 1) {
      return static_cast<std::uint8_t>(value);
    } else {
      return value;
    }
  }

  flatbuffers::Offset<flatbuffers::String> write_text(std::string_view text, std::size_t max_bytes) {
    if (text.size() <= max_bytes && is_utf8(text)) return buffer_.CreateString(text.data(), text.size());
    return buffer_.CreateString(repair_utf8(text, max_bytes));
  }

  // Begins a vector whose items are aligned to their own size.
  void start_vector(std::size_t items, std::size_t size) {
#if FLATBUFFERS_VERSION_MAJOR >= 23
    buffer_.StartVector(items, size, size);
#else
    buffer_.StartVector(items, size);
#endif
  }

  template <class Item>
  flatbuffers::uoffset_t write_list(std::span<const Item> list) {
    if constexpr (std::is_same_v<Item, Name>) {
      start_vector(list.size(), sizeof(std::uint16_t));
      for (auto item = list.rbegin(); item != list.rend(); ++item) buffer_.PushElement(index_of(*item));
    } else {
      constexpr std::size_t kSize = Schema<Item>::kWireSize;
      constexpr std::size_t kAlignment = Schema<Item>::kWireAlignment;
      start_vector(list.size() * kSize / kAlignment, kAlignment);
      buffer_.TrackMinAlign(kAlignment);
      for (auto item = list.rbegin(); item != list.rend(); ++item) {
        std::array<std::uint8_t, kSize> bytes{};
        for_each_field(*item, [&](const Field& field, auto member) {
          const auto value = flatbuffers::EndianScalar(to_wire(member));
          std::memcpy(&bytes[field.offset], &value, sizeof value);
        });
        buffer_.PushBytes(bytes.data(), kSize);
      }
    }
    return buffer_.EndVector(list.size());
  }

  // 0 if there is nothing to store.
  template <class Member>
  flatbuffers::uoffset_t write_reference(const Member& member) {
    if constexpr (kIsOptional<Member>) {
      return member ? write_list(*member) : 0;
    } else if constexpr (kIsList<Member>) {
      return member.empty() ? 0 : write_list(member);
    } else {
      return member.empty() ? 0 : write_text(member, limits::kMaxEventBytes).o;
    }
  }

  template <std::size_t Width, class Body>
  void write_scalars(const Body& body) {
    for_each_field(body, [this]<class Member>(const Field& field, const Member& member) {
      if constexpr (wire_width<Member>() == Width && kIsOptional<Member>) {
        if (member) buffer_.AddElement(field.offset, to_wire(*member));
      } else if constexpr (wire_width<Member>() == Width && std::is_same_v<Member, double>) {
        // FlatBuffers would take -0 for the default, and leave it out.
        if (member != 0 || std::signbit(member)) buffer_.AddElement(field.offset, member);
      } else if constexpr (wire_width<Member>() == Width) {
        buffer_.AddElement(field.offset, to_wire(member), {});
      }
    });
  }

  // Widest fields first, so that none needs padding.
  template <class Body>
  flatbuffers::uoffset_t write_table(const Body& body) {
    references_.clear();
    for_each_field(body, [this]<class Member>(const Field& field, const Member& member) {
      if constexpr (kIsReference<Member>) references_.emplace_back(field.offset, write_reference(member));
    });
    const flatbuffers::uoffset_t start = buffer_.StartTable();
    write_scalars<8>(body);
    for (const auto& [slot, target] : references_) buffer_.AddOffset(slot, flatbuffers::Offset<void>(target));
    write_scalars<2>(body);
    write_scalars<1>(body);
    return buffer_.EndTable(start);
  }

  ExtraList write_extra(std::span<const Extra> extra) {
    std::vector<flatbuffers::Offset<wire::Extra>> fields;
    for (const Extra& field : extra) {
      const auto json = write_text(field.json, limits::kMaxEventBytes);
      fields.push_back(wire::CreateExtra(buffer_, index_of(field.name), json, field.modifier));
    }
    return buffer_.CreateVector(fields);
  }

  Output output_;
  std::size_t seal_events_;
  BatchHeader header_;
  flatbuffers::FlatBufferBuilder buffer_;
  std::vector<flatbuffers::Offset<wire::Event>> events_;
  std::vector<wire::Tick> ticks_;
  std::vector<Name> names_;
  std::vector<NameSlot> name_slots_;  // By Name::id().
  std::vector<std::pair<flatbuffers::voffset_t, flatbuffers::uoffset_t>> references_;
  std::size_t name_bytes_ = 0;
  std::size_t unfolded_bytes_ = 0;
};

BatchEncoder::BatchEncoder(Output output, std::size_t seal_events)
    : builder_(std::make_unique<Builder>(std::move(output), seal_events)) {}
BatchEncoder::BatchEncoder(BatchEncoder&&) noexcept = default;
BatchEncoder& BatchEncoder::operator=(BatchEncoder&&) noexcept = default;
BatchEncoder::~BatchEncoder() = default;

void BatchEncoder::start(std::string_view match, std::string_view source, Seq previous_seq) {
  builder_->start(match, source, previous_seq);
}

EventCheck BatchEncoder::add(const Event& event) {
  const EventCheck check(event);
  if (check.passed()) builder_->add(event, check.unfolded_bytes());
  return check;
}

void BatchEncoder::seal() { builder_->seal(); }

}  // namespace hindsight
