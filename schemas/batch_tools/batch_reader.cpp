#include "schemas/batch_tools/batch_reader.hpp"

#include <array>
#include <utility>
#include <vector>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"
#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/batch_generated.h"
#include "schemas/batch_tools/event_lists.hpp"
#include "schemas/batch_tools/upgrade.hpp"
#include "schemas/events/event_check.hpp"

namespace hindsight {
namespace {

std::string_view checked_name(const flatbuffers::String& name, const char* what) {
  const std::string_view text = name.string_view();
  if (text.empty()) throw Error("{} is empty", what);
  if (text.size() > limits::kMaxNameBytes)
    throw Error("{} is longer than {} bytes", what, limits::kMaxNameBytes);
  if (!is_utf8(text)) throw Error("{} is not UTF-8", what);
  return text;
}

// The version is read first, since a later format may not verify as this one. The verifier is hundreds of
// small functions, which the compiler would otherwise leave as calls.
[[gnu::flatten]] const wire::Batch& verified_batch(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < AlignedBytes::kSmallestBuffer || !wire::BatchBufferHasIdentifier(bytes.data())) {
    throw Error("it is not a Hindsight batch");
  }
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  const auto* root =
      verifier.VerifyOffset(0) != 0 ? flatbuffers::GetRoot<flatbuffers::Table>(bytes.data()) : nullptr;
  if (root != nullptr && root->VerifyTableStart(verifier) &&
      root->VerifyField<std::uint16_t>(verifier, wire::Batch::VT_VERSION, alignof(std::uint16_t))) {
    const auto version = root->GetField<std::uint16_t>(wire::Batch::VT_VERSION, 0);
    if (version != kBatchVersion) {
      throw Error("it has batch format {}, and this build reads format {}", version, kBatchVersion);
    }
  }
  if (!wire::VerifyBatchBuffer(verifier)) throw Error("its FlatBuffers structure is damaged");
  return *wire::GetBatch(bytes.data());
}

// `last_known` is where the last field that this build knows lies in the table's vtable.
template <class Table>
HINDSIGHT_INLINE bool has_later_field(const Table& table, flatbuffers::voffset_t last_known) {
  const std::uint8_t* vtable = reinterpret_cast<const flatbuffers::Table&>(table).GetVTable();
  return flatbuffers::ReadScalar<flatbuffers::voffset_t>(vtable) > last_known + sizeof last_known;
}

}  // namespace

class BatchReader::Decoder {
 public:
  explicit Decoder(Names& names) : table_(&names) {}

  const BatchHeader& open(std::string_view bytes) {
    next_ = count_ = 0;
    if (bytes.size() > limits::kMaxBatchBytes) {
      throw Error("it has {} bytes, and the limit is {}", bytes.size(), limits::kMaxBatchBytes);
    }
    const wire::Batch& batch = verified_batch(aligned_.of(bytes));
    read_header(batch);
    met_later_schema_ = has_later_field(batch, wire::Batch::VT_EVENTS);
    if (batch.names()->size() > limits::kMaxBatchNames)
      throw Error("it has over {} names", limits::kMaxBatchNames);
    unfolded_bytes_ = 0;
    names_.assign(1, Name());
    for (const auto* name : *batch.names()) {
      unfold(name->size());
      names_.push_back(table_->intern(checked_name(*name, "a name")));
    }
    tick_ = batch.ticks()->Data();
    left_in_tick_ = 0;
    check_ticks(batch.ticks()->size());
    events_ = batch.events();
    count_ = events_->size();
    return header_;
  }

  const Event* next() {
    if (next_as_sent() == nullptr) return nullptr;
    upgrader_.upgrade(event_);
    return &event_;
  }

  const Event* next_as_sent() {
    static constexpr auto kReaders = []<std::size_t... Type>(std::index_sequence<Type...>) {
      return std::array{&Decoder::read_body<Type>...};
    }(std::make_index_sequence<kEventTypes>());

    if (next_ == count_) return nullptr;
    event_.seq = header_.first_seq + next_;
    const wire::Event& stored = *events_->Get(next_++);
    if (left_in_tick_ == 0) enter_tick();
    --left_in_tick_;
    const auto type = static_cast<std::size_t>(stored.body_type());
    if (type == 0 || stored.body() == nullptr) refuse("it has no body");
    met_later_schema_ |= has_later_field(stored, wire::Event::VT_EXTRA);
    EventCheck check;
    if (type <= kEventTypes) {
      kReaders[type - 1](*this, *static_cast<const flatbuffers::Table*>(stored.body()), check);
    } else {
      met_later_schema_ = true;
      event_.body = event::Unknown{table_->intern(fmt::format("unknown_type_{}", type))};
    }
    event_.extra = stored.extra() != nullptr ? read_extra(*stored.extra()) : std::span<const Extra>();
    check.check_rest(event_);
    if (!check.passed()) refuse(check.problem());
    unfold(check.unfolded_bytes());
    return &event_;
  }

  bool met_later_schema() const { return met_later_schema_; }
  std::size_t unfolded_bytes() const { return unfolded_bytes_; }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error("event #{}: {}", event_.seq, problem);
  }

  void unfold(std::size_t bytes) {
    unfolded_bytes_ += bytes;
    if (unfolded_bytes_ > limits::kMaxUnfoldedBytes)
      throw Error("its shared text and lists unfold past 16 MiB");
  }

  void read_header(const wire::Batch& batch) {
    const std::size_t count = batch.events()->size();
    if (count == 0 || count > limits::kMaxBatchEvents) {
      throw Error("it has {} events, and must have 1 to {}", count, limits::kMaxBatchEvents);
    }
    header_.match = checked_name(*batch.match(), "the match's name");
    header_.source = checked_name(*batch.source(), "the source's name");
    header_.first_seq = batch.first_seq();
    header_.last_seq = batch.first_seq() + count - 1;
    header_.previous_seq = batch.previous_seq();
    if (header_.first_seq == 0 || header_.first_seq > limits::kMaxSeq - count + 1) {
      throw Error("its first_seq, {}, is out of range", header_.first_seq);
    }
    if (header_.previous_seq >= header_.first_seq) throw Error("its previous_seq is not below its first_seq");
  }

  void check_ticks(std::size_t ticks) const {
    std::uint64_t covered = 0;
    for (std::size_t index = 0; index < ticks; ++index) {
      const std::uint32_t events = load_unaligned<wire::Tick>(tick_ + index * sizeof(wire::Tick)).events();
      if (events == 0) throw Error("a tick has no events");
      covered += events;
    }
    if (covered != header_.events())
      throw Error("its ticks cover {} events of {}", covered, header_.events());
  }

  void enter_tick() {
    const auto tick = load_unaligned<wire::Tick>(tick_);
    tick_ += sizeof tick;
    event_.frame = tick.frame();
    event_.time = tick.time();
    left_in_tick_ = tick.events();
  }

  template <class Scalar>
  HINDSIGHT_INLINE Scalar read_scalar(const std::uint8_t* at) const {
    if constexpr (std::is_same_v<Scalar, Name>) {
      return name_at(read_scalar<std::uint16_t>(at));
    } else if constexpr (sizeof(Scalar) == 1) {
      return static_cast<Scalar>(*at);
    } else {
      return flatbuffers::EndianScalar(load_unaligned<Scalar>(at));
    }
  }

  Name name_at(std::uint16_t index) const {
    if (index >= names_.size()) refuse("it uses a name that is not in the batch's table");
    return names_[index];
  }

  std::string_view read_text(const flatbuffers::String& text) const {
    if (!is_utf8(text.string_view())) refuse("its text is not UTF-8");
    return text.string_view();
  }

  template <class Item>
  std::span<const Item> read_list(const flatbuffers::Vector<std::uint8_t>& stored) {
    const std::span<Item> list = lists_.add<Item>(stored.size());
    const std::uint8_t* at = stored.Data();
    for (Item& item : list) {
      if constexpr (std::is_same_v<Item, Name>) {
        item = read_scalar<Name>(at);
        at += sizeof(std::uint16_t);
      } else {
        for_each_field(item, [&]<class Member>(const Field& field, Member& member) {
          member = read_scalar<Member>(at + field.offset);
        });
        at += Schema<Item>::kWireSize;
      }
    }
    return list;
  }

  template <class Member>
  HINDSIGHT_INLINE Member read_member(const std::uint8_t* at) {
    if constexpr (kIsOptional<Member>) {
      return read_member<typename Member::value_type>(at);
    } else if constexpr (kIsList<Member>) {
      const std::uint8_t* target = at + read_scalar<flatbuffers::uoffset_t>(at);
      return read_list<typename Member::value_type>(
          *reinterpret_cast<const flatbuffers::Vector<std::uint8_t>*>(target));
    } else if constexpr (std::is_same_v<Member, std::string_view>) {
      return read_text(
          *reinterpret_cast<const flatbuffers::String*>(at + read_scalar<flatbuffers::uoffset_t>(at)));
    } else {
      return read_scalar<Member>(at);
    }
  }

  template <std::size_t Type>
  static void read_body(Decoder& self, const flatbuffers::Table& table, EventCheck& check) {
    auto& body = self.event_.body.emplace<Type>();
    self.lists_.clear();
    flatbuffers::voffset_t last_known = 0;
    for_each_field(body, [&]<class Member>(const Field& field, Member& member) {
      if (const std::uint8_t* at = table.GetAddressOf(field.offset)) member = self.read_member<Member>(at);
      last_known = field.offset;
    });
    self.met_later_schema_ |= has_later_field(table, last_known);
    check.check_fields(body);
  }

  std::span<const Extra> read_extra(const flatbuffers::Vector<flatbuffers::Offset<wire::Extra>>& stored) {
    extra_.clear();
    for (const wire::Extra* field : stored) {
      unfold(field->json()->size());
      met_later_schema_ |= has_later_field(*field, wire::Extra::VT_MODIFIER);
      extra_.push_back({name_at(field->name()), read_text(*field->json()), field->modifier()});
    }
    return extra_;
  }

  Names* table_;
  EventUpgrader upgrader_{*table_};
  AlignedBytes aligned_;
  BatchHeader header_;
  std::vector<Name> names_;
  const flatbuffers::Vector<flatbuffers::Offset<wire::Event>>* events_ = nullptr;
  std::uint32_t next_ = 0;
  std::uint32_t count_ = 0;
  const std::uint8_t* tick_ = nullptr;
  std::uint32_t left_in_tick_ = 0;
  std::size_t unfolded_bytes_ = 0;
  bool met_later_schema_ = false;

  Event event_;
  EventLists lists_;
  std::vector<Extra> extra_;
};

BatchReader::BatchReader(Names& names) : decoder_(std::make_unique<Decoder>(names)) {}
BatchReader::BatchReader(BatchReader&&) noexcept = default;
BatchReader& BatchReader::operator=(BatchReader&&) noexcept = default;
BatchReader::~BatchReader() = default;

const BatchHeader& BatchReader::open(std::string_view bytes) { return decoder_->open(bytes); }
const Event* BatchReader::next() { return decoder_->next(); }
const Event* BatchReader::next_as_sent() { return decoder_->next_as_sent(); }
bool BatchReader::met_later_schema() const { return decoder_->met_later_schema(); }
std::size_t BatchReader::unfolded_bytes() const { return decoder_->unfolded_bytes(); }

}  // namespace hindsight
