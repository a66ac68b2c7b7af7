#include "schemas/batch/batch_file.hpp"

#include <algorithm>
#include <cassert>
#include <cstdint>

#include "schemas/batch/crc32.hpp"

namespace hindsight::batch_file {
namespace {

struct Layout {
  std::string_view mark;
  std::size_t header_bytes;
};

// No UTF-8 text has the mark's first byte, so the text of an event cannot pass for a record.
constexpr Layout kChecked{"\xF8hsb", 12};
// What the first release wrote: the mark and the size, with no checksum.
constexpr Layout kUnchecked{"\x89HSB", 8};
constexpr std::size_t kSizeOffset = 4;
constexpr std::size_t kChecksumOffset = 8;

void append_word(std::string& out, std::size_t word) {
  for (unsigned shift = 0; shift < 32; shift += 8) out += static_cast<char>(word >> shift);
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t at = offset + 4; at > offset; --at)
    word = word << 8U | static_cast<unsigned char>(bytes[at - 1]);
  return word;
}

// Whether a plausible size and a batch's identifier are where this layout has them.
bool has_shape_of(const Layout& layout, std::string_view bytes) {
  const std::size_t identifier_offset = layout.header_bytes + 4;
  return bytes.size() > identifier_offset && bytes.substr(identifier_offset).starts_with("HSBT") &&
         word_at(bytes, kSizeOffset) <= limits::kMaxBatchBytes;
}

// Where the next record of this layout seems to start, after the first byte and before `end`; or else `end`.
std::size_t next_start(const Layout& layout, std::string_view bytes, std::size_t end) {
  const std::string_view searched = bytes.substr(0, end + layout.mark.size() - 1);
  std::size_t at = searched.find(layout.mark, 1);
  while (at < end && !has_shape_of(layout, bytes.substr(at))) at = searched.find(layout.mark, at + 1);
  return std::min(at, end);
}

bool starts_with_mark(std::string_view bytes) {
  return bytes.starts_with(kChecked.mark) || bytes.starts_with(kUnchecked.mark);
}

// The record that `bytes` start with, if they hold as much as its header claims.
std::optional<Piece> claimed_record(const Layout& layout, std::string_view bytes) {
  if (!bytes.starts_with(layout.mark) || !has_shape_of(layout, bytes)) return std::nullopt;
  const std::size_t size = word_at(bytes, kSizeOffset);
  if (size == 0 || size > bytes.size() - layout.header_bytes) return std::nullopt;
  return Piece{layout.header_bytes + size, bytes.substr(layout.header_bytes, size)};
}

// With no checksum, a record shows that it was torn only by another that starts inside it. An event's text
// can look like the start of an unchecked one, so that counts only if nothing starts where this one ends.
bool is_torn(std::string_view bytes, std::size_t end) {
  if (next_start(kChecked, bytes, end) < end) return true;
  return end < bytes.size() && !starts_with_mark(bytes.substr(end)) &&
         next_start(kUnchecked, bytes, end) < end;
}

}  // namespace

void append_record(std::string& out, std::string_view batch) {
  out += kChecked.mark;
  append_word(out, batch.size());
  append_word(out, crc32(batch));
  out += batch;
}

bool is_start_of_one(std::string_view start) {
  return starts_with_mark(start) || has_shape_of(kChecked, start) ||
         next_start(kChecked, start, start.size()) < start.size();
}

Piece first_piece(std::string_view bytes) {
  assert(!bytes.empty());
  if (const auto record = claimed_record(kChecked, bytes)) {
    if (crc32(*record->batch) == word_at(bytes, kChecksumOffset)) return *record;
  }
  if (const auto record = claimed_record(kUnchecked, bytes)) {
    if (!is_torn(bytes, record->bytes)) return *record;
  }
  // The search stops short of the lookahead, so that it sees the whole header of what it finds.
  const std::size_t end = next_start(kChecked, bytes, std::min(bytes.size(), limits::kMaxBatchBytes));
  return {next_start(kUnchecked, bytes, end)};
}

}  // namespace hindsight::batch_file
