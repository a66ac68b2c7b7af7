#pragma once

#include <cstddef>
#include <cstdint>

// What an event and a batch may hold. docs/traces.md and docs/inputs.md list these.
namespace hindsight::limits {

inline constexpr std::uint16_t kMaxKey = 32767;
inline constexpr std::uint64_t kMaxSeq = (std::uint64_t{1} << 63U) - 1;
inline constexpr std::size_t kMaxNameBytes = 1024;
inline constexpr std::size_t kMaxListItems = 4096;
// An event's text and lists together.
inline constexpr std::size_t kMaxEventBytes = std::size_t{256} << 10U;

inline constexpr std::size_t kMaxBatchEvents = 65536;
inline constexpr std::size_t kMaxBatchNames = 65535;
// A batch is sealed at this size. With one more event it still fits kMaxBatchBytes, and so NATS's default
// payload.
inline constexpr std::size_t kSealBatchBytes = std::size_t{512} << 10U;
inline constexpr std::size_t kMaxBatchBytes = 1'000'000;
// Events may share lists and text, so a small batch could unfold without bound.
inline constexpr std::size_t kMaxUnfoldedBytes = std::size_t{16} << 20U;

inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxMatchSources = 4096;

}  // namespace hindsight::limits
