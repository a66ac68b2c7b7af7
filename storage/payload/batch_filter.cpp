#include "storage/payload/batch_filter.hpp"

#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/batch_generated.h"
#include "storage/bytes/big_endian.hpp"
#include "storage/bytes/compression.hpp"
#include "storage/bytes/damage.hpp"

namespace hindsight::storage {
namespace {

using Word = std::uint32_t;

constexpr std::size_t kTickWords = sizeof(wire::Tick) / sizeof(Word);

Word word_at(const char* bytes, std::size_t index) {
  return flatbuffers::EndianScalar(
      load_unaligned<Word>(reinterpret_cast<const std::uint8_t*>(bytes) + index * sizeof(Word)));
}

void set_word(char* bytes, std::size_t index, Word word) {
  word = flatbuffers::EndianScalar(word);
  std::memcpy(bytes + index * sizeof word, &word, sizeof word);
}

char* start_of(BatchFilter::Words run, std::span<char> bytes) {
  if (std::uint64_t{run.first} + run.words > bytes.size() / sizeof(Word))
    throw Damage("a compressed batch has a bad filter");
  return bytes.data() + run.first * sizeof(Word);
}

void to_differences(char* run, std::size_t words, std::size_t stride) {
  for (std::size_t index = words; index-- > stride;)
    set_word(run, index, word_at(run, index) - word_at(run, index - stride));
}

void from_differences(char* run, std::size_t words, std::size_t stride) {
  for (std::size_t index = stride; index < words; ++index)
    set_word(run, index, word_at(run, index) + word_at(run, index - stride));
}

// A small negative word is mostly a table's distance to its vtable. Less its own place, it is the same for
// every table of that shape. It stays small and negative, so the same test finds it again.
void shift_small_negatives(std::span<char> bytes, Word step) {
  constexpr Word kHighBits = 0xFFF0'0000;
  const auto shift = [data = bytes.data(), step](std::size_t index) {
    const Word word = word_at(data, index);
    const Word shifted = (word + static_cast<Word>(index) * step) | kHighBits;
    set_word(data, index, word >= kHighBits ? shifted : word);
  };
  // GCC's -O2 uses vector instructions only for a loop of known length.
  constexpr std::size_t kBlock = 64;
  const std::size_t words = bytes.size() / sizeof(Word);
  std::size_t index = 0;
  for (; index + kBlock <= words; index += kBlock) {
    for (std::size_t lane = 0; lane < kBlock; ++lane) shift(index + lane);
  }
  for (; index < words; ++index) shift(index);
}

std::string stored_words(BatchFilter::Words run) {
  return to_big_endian(std::uint64_t{run.first} << 32U | run.words);
}

BatchFilter::Words take_words(std::string_view& stored) {
  const std::uint64_t both = from_big_endian(stored.substr(0, kNumberBytes));
  stored.remove_prefix(kNumberBytes);
  return {static_cast<std::uint32_t>(both >> 32U), static_cast<std::uint32_t>(both)};
}

}  // namespace

BatchFilter BatchFilter::of(std::string_view batch) {
  AlignedBytes aligned;
  const std::uint8_t* start = aligned.of(batch).data();
  const wire::Batch& root = *wire::GetBatch(start);
  const auto run = [start](const auto& vector, std::size_t words_each) {
    return Words{static_cast<Word>((vector.Data() - start) / sizeof(Word)),
                 static_cast<Word>(vector.size() * words_each)};
  };
  return {run(*root.events(), 1), run(*root.ticks(), kTickWords)};
}

void BatchFilter::apply(std::span<char> bytes) const {
  shift_small_negatives(bytes, -Word{sizeof(Word)});
  to_differences(start_of(events, bytes), events.words, 1);
  to_differences(start_of(ticks, bytes), ticks.words, kTickWords);
}

void BatchFilter::undo(std::span<char> bytes) const {
  from_differences(start_of(ticks, bytes), ticks.words, kTickWords);
  from_differences(start_of(events, bytes), events.words, 1);
  shift_small_negatives(bytes, sizeof(Word));
}

std::string filter_and_compress(std::string_view batch) {
  const BatchFilter filter = BatchFilter::of(batch);
  std::string filtered(batch);
  filter.apply(filtered);
  return stored_words(filter.events) + stored_words(filter.ticks) + compress(filtered);
}

std::string_view decompress_and_unfilter(std::string_view stored, std::string& buffer) {
  const BatchFilter filter{take_words(stored), take_words(stored)};
  const std::span<char> bytes = decompress(stored, buffer);
  filter.undo(bytes);
  return {bytes.data(), bytes.size()};
}

}  // namespace hindsight::storage
