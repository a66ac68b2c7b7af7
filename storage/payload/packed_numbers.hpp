#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "storage/bytes/varint.hpp"

// How a packed batch holds its numbers. Each comes back with the same bits.
namespace hindsight::storage {

// The last of each kind of number in a batch. The next is written as its change from that.
struct LastNumbers {
  std::uint64_t key = 0;
  std::uint64_t handle = 0;
  std::uint64_t order = 0;
};

inline bool same_bits(double left, double right) {
  return std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right);
}

// `count` is in two's complement.
inline double from_fractions(std::uint64_t count, double per_unit) {
  return static_cast<double>(static_cast<std::int64_t>(count)) / per_unit;
}

// The count of which from_fractions() makes exactly this value, if there is one.
inline std::optional<std::uint64_t> to_fractions(double value, double per_unit) {
  const double scaled = value * per_unit;
  if (std::abs(scaled) >= 0x1p52) return std::nullopt;
  const auto count = static_cast<std::uint64_t>(std::llrint(scaled));
  return same_bits(from_fractions(count, per_unit), value) ? std::optional(count) : std::nullopt;
}

// The lowest two bits of a real number's first varint.
enum class RealKind : std::uint8_t { whole, thousandths, single_precision, double_precision };

// The value must be finite.
inline void put_real(ByteWriter& out, double value) {
  const auto put_kind = [&out](RealKind kind, std::uint64_t count) {
    out.varint(zigzag(count) << 2U | static_cast<unsigned>(kind));
  };
  if (const auto count = to_fractions(value, 1)) return put_kind(RealKind::whole, *count);
  if (const auto count = to_fractions(value, 1e3)) return put_kind(RealKind::thousandths, *count);
  if (std::abs(value) <= std::numeric_limits<float>::max() && same_bits(static_cast<float>(value), value)) {
    put_kind(RealKind::single_precision, 0);
    return out.fixed(std::bit_cast<std::uint32_t>(static_cast<float>(value)), sizeof(float));
  }
  put_kind(RealKind::double_precision, 0);
  out.fixed(std::bit_cast<std::uint64_t>(value), sizeof value);
}

inline double read_real(ByteReader& in) {
  const std::uint64_t first = in.varint();
  const auto kind = static_cast<RealKind>(first & 3U);
  if (kind == RealKind::whole) return from_fractions(unzigzag(first >> 2U), 1);
  if (kind == RealKind::thousandths) return from_fractions(unzigzag(first >> 2U), 1e3);
  if (kind == RealKind::single_precision)
    return std::bit_cast<float>(static_cast<std::uint32_t>(in.fixed(sizeof(float))));
  return std::bit_cast<double>(in.fixed(sizeof(double)));
}

struct ClockReading {
  std::uint64_t frame = 0;
  double time = 0;
};

// A batch's readings of its source's clock. Each time is a count, of the coarsest unit that gives them all
// exactly, and is written as its distance from where the last frames' pace would have put it.
class PackedClock {
 public:
  // The times must be finite.
  static void put(ByteWriter& out, std::span<const ClockReading> readings) {
    const std::size_t start = out.size();
    for (std::size_t unit = 0; !put_in(unit, out, readings); ++unit) out.clear(start);
  }

  PackedClock() = default;
  explicit PackedClock(ByteReader& in) : unit_(in.varint()) {
    if (unit_ > kPerSecond.size()) throw Damage("its clock has an unknown unit");
  }

  ClockReading read(ByteReader& in) {
    const std::uint64_t frames = unzigzag(in.varint());
    advance(frames, expected_after(frames) + unzigzag(in.varint()));
    return {frame_, unit_ < kPerSecond.size() ? from_fractions(count_, kPerSecond[unit_])
                                              : std::bit_cast<double>(count_)};
  }

 private:
  // With the unit after the last of these, a time's count is its bits.
  static constexpr std::array kPerSecond{1e3, 1e6, 1e9};

  static bool put_in(std::size_t unit, ByteWriter& out, std::span<const ClockReading> readings) {
    out.varint(unit);
    PackedClock clock;
    for (const auto& [frame, time] : readings) {
      const std::optional<std::uint64_t> count = unit < kPerSecond.size()
                                                     ? to_fractions(time, kPerSecond[unit])
                                                     : std::bit_cast<std::uint64_t>(time);
      if (!count) return false;
      const std::uint64_t frames = frame - clock.frame_;
      out.varint(zigzag(frames));
      out.varint(zigzag(*count - clock.expected_after(frames)));
      clock.advance(frames, *count);
    }
    return true;
  }

  std::uint64_t expected_after(std::uint64_t frames) const { return count_ + frames * pace_; }

  void advance(std::uint64_t frames, std::uint64_t count) {
    if (const auto forward = static_cast<std::int64_t>(frames); std::exchange(started_, true) && forward > 0)
      pace_ = static_cast<std::uint64_t>(static_cast<std::int64_t>(count - count_) / forward);
    frame_ += frames;
    count_ = count;
  }

  std::uint64_t unit_ = 0;
  std::uint64_t frame_ = 0;
  std::uint64_t count_ = 0;
  std::uint64_t pace_ = 0;  // Counts a frame.
  bool started_ = false;
};

}  // namespace hindsight::storage
