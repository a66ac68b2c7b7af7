#include "prediction/replication/state_packing.hpp"

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace hindsight::prediction::detail {
namespace {

template <class Maybe, class Record>
concept Is = std::same_as<std::remove_const_t<Maybe>, Record>;

template <class Number>
concept Whole = std::is_integral_v<Number> || std::is_enum_v<Number>;

// Each record's fields, for writing and reading alike.
void fields(auto& io, Is<Vec3> auto& it) { io(it.x, it.y, it.z); }
void fields(auto& io, Is<PackedKey> auto& it) { io(it.bits); }
void fields(auto& io, Is<ActivityState> auto& it) { io(it.id, it.ability, it.action, it.elapsed); }
void fields(auto& io, Is<Delta> auto& it) {
  io(it.since, it.attributes, it.tags, it.effects, it.activities, it.kept);
}
void fields(auto& io, Is<ExecutedCue> auto& it) {
  io(it.version, it.cue, it.key, it.instigator, it.magnitude, it.place);
}

void fields(auto& io, Is<EffectState> auto& it) {
  io(it.order, it.effect, it.key, it.magnitude, it.remaining, it.duration, it.instigator, it.amounts,
     it.place);
}

void fields(auto& io, Is<ActorState> auto& it) {
  io(it.actor, it.version, it.bases, it.tags, it.effects, it.cues, it.activities, it.incarnation, it.delta);
}

constexpr double kLargestWhole = 1e15;

// `put` takes one byte.
template <class Put>
class StateWriter {
 public:
  explicit StateWriter(Put put) : put_(put) {}

  void operator()(const auto&... values) { (write(values), ...); }

 private:
  void write_bytes(std::uint64_t bits, std::size_t count) {
    for (; count != 0; --count, bits >>= 8U) put_(static_cast<char>(bits));
  }

  template <Whole Number>
  void write(const Number& number) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 0x80; rest >>= 7U) put_(static_cast<char>(rest | 0x80U));
    put_(static_cast<char>(rest));
  }

  void write(float number) { write_bytes(std::bit_cast<std::uint32_t>(number), sizeof number); }

  void write(double number) {
    const double size = std::abs(number);
    if (size <= kLargestWhole && static_cast<double>(static_cast<std::uint64_t>(size)) == size)
      return write(static_cast<std::uint64_t>(size) * 4 + (std::signbit(number) ? 2 : 0));
    put_(1);
    write_bytes(std::bit_cast<std::uint64_t>(number), sizeof number);
  }

  template <class Item>
  void write(const std::vector<Item>& items) {
    write(items.size());
    for (const Item& item : items) write(item);
  }

  template <class Item>
  void write(const std::optional<Item>& item) {
    write(item.has_value());
    if (item) write(*item);
  }

  template <class Record>
  void write(const Record& record) {
    fields(*this, record);
  }

  Put put_;
};

// Every item takes a byte, so what it makes is bounded by what it is given.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (read(values), ...); }
  bool has_more() const { return valid_ && !rest_.empty(); }
  bool is_valid() const { return valid_; }

 private:
  std::uint64_t read_bytes(std::size_t count) {
    valid_ = valid_ && count <= rest_.size();
    if (!valid_) return 0;
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < count; ++i)
      bits |= std::uint64_t{static_cast<unsigned char>(rest_[i])} << (8 * i);
    rest_.remove_prefix(count);
    return bits;
  }

  std::uint64_t read_varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = read_bytes(1);
      number |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return number;
    }
    valid_ = false;
    return 0;
  }

  template <Whole Number>
  void read(Number& number) {
    const std::uint64_t wide = read_varint();
    number = static_cast<Number>(wide);
    valid_ = valid_ && static_cast<std::uint64_t>(number) == wide;
  }

  void read(float& number) {
    number = std::bit_cast<float>(static_cast<std::uint32_t>(read_bytes(sizeof number)));
  }

  void read(double& number) {
    const std::uint64_t first = read_varint();
    const auto size = static_cast<double>(first >> 2U);
    if (first == 1) {
      number = std::bit_cast<double>(read_bytes(sizeof number));
    } else {
      number = (first & 2U) != 0 ? -size : size;
    }
  }

  template <class Item>
  void read(std::vector<Item>& items) {
    for (std::uint64_t left = read_varint(); left != 0 && valid_; --left) read(items.emplace_back());
  }

  template <class Item>
  void read(std::optional<Item>& item) {
    if (read_varint() != 0) read(item.emplace());
  }

  template <class Record>
  void read(Record& record) {
    fields(*this, record);
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace

void pack_states(std::span<const ActorState> states, std::string& bytes) {
  StateWriter writer([&bytes](char byte) { bytes += byte; });
  for (const ActorState& state : states) writer(state);
}

std::size_t packed_size(const ActorState& state) {
  std::size_t size = 0;
  StateWriter([&size](char) { ++size; })(state);
  return size;
}

std::optional<std::vector<ActorState>> unpack_states(std::string_view bytes) {
  std::vector<ActorState> states;
  StateReader reader(bytes);
  while (reader.has_more()) reader(states.emplace_back());
  return reader.is_valid() ? std::optional(std::move(states)) : std::nullopt;
}

}  // namespace hindsight::prediction::detail
