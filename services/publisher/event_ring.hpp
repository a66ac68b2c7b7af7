#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "schemas/events/flat_event.hpp"

namespace hindsight {

// Flat events on their way from one writing thread to one reading thread, with no lock.
class EventRing {
 public:
  // Zeroing the buffer also makes the system map its pages now, and not under a game's first writes.
  explicit EventRing(std::size_t bytes) : buffer_(bytes - bytes % kFlatAlignment) {}

  std::size_t capacity() const { return buffer_.size(); }

  // The writer's side. False if there is no room.
  bool push(const Stamp& stamp, const EventBody& body) {
    if (try_push(stamp, body)) return true;
    known_read_ = read_.load(std::memory_order_acquire);
    if (try_push(stamp, body)) return true;
    // An event is never split, so skip the end of the buffer, if the reader has passed it.
    const std::size_t rest = capacity() - write_offset_;
    if (write_offset_ == 0 || free_bytes() < rest) return false;
    std::memcpy(&buffer_[write_offset_], &kSkipMark, sizeof kSkipMark);
    advance(rest);
    return try_push(stamp, body);
  }

  // The reader's side.
  std::size_t waiting_bytes() const {
    return written_.load(std::memory_order_acquire) - read_.load(std::memory_order_relaxed);
  }

  template <class Visitor>
  void drain(Visitor visit) {
    const std::uint64_t end = written_.load(std::memory_order_acquire);
    Event event;
    std::vector<Extra> no_extra;
    for (std::uint64_t at = read_.load(std::memory_order_relaxed); at != end;) {
      const std::size_t offset = at % capacity();
      if (std::memcmp(&buffer_[offset], &kSkipMark, sizeof kSkipMark) == 0) {
        at += capacity() - offset;
      } else {
        at += view_flat(&buffer_[offset], event, no_extra);
        visit(event);
      }
    }
    read_.store(end, std::memory_order_release);
  }

 private:
  // A flat event starts with its seq, which is never 0.
  static constexpr Seq kSkipMark = 0;
  static constexpr std::size_t kCacheLine = 64;

  std::size_t free_bytes() const { return capacity() - (pushed_ - known_read_); }

  bool try_push(const Stamp& stamp, const EventBody& body) {
    const std::size_t room = std::min(free_bytes(), capacity() - write_offset_);
    const std::size_t size = flatten(stamp, body, {}, {buffer_.data() + write_offset_, room});
    if (size > room) return false;
    advance(size);
    return true;
  }

  void advance(std::size_t bytes) {
    write_offset_ = write_offset_ + bytes == capacity() ? 0 : write_offset_ + bytes;
    pushed_ += bytes;
    written_.store(pushed_, std::memory_order_release);
    fetch_ahead();
  }

  // The reader's core has had these lines since the last time round, and a write would wait for each.
  void fetch_ahead() const {
#ifdef __GNUC__
    constexpr std::size_t kAhead = 8 * kCacheLine;
    if (write_offset_ + kAhead + 3 * kCacheLine > capacity()) return;
    for (std::size_t line = 0; line < 3; ++line)
      __builtin_prefetch(&buffer_[write_offset_ + kAhead + line * kCacheLine], 1);
#endif
  }

  std::vector<std::byte> buffer_;
  // Each side keeps to its own cache line.
  alignas(kCacheLine) std::atomic<std::uint64_t> written_ = 0;
  std::uint64_t pushed_ = 0;
  std::uint64_t known_read_ = 0;
  std::size_t write_offset_ = 0;
  alignas(kCacheLine) std::atomic<std::uint64_t> read_ = 0;
};

}  // namespace hindsight
