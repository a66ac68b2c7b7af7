#include "storage/log/scavenge.hpp"

#include <boost/crc.hpp>
#include <fcntl.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "base/os/file.hpp"
#include "storage/log/table_file.hpp"

namespace hindsight::storage {
namespace {

// A key's first 16 bytes as a number. Only the catalog has longer keys.
__extension__ using KeyNumber = unsigned __int128;
constexpr std::size_t kKeyNumberBytes = sizeof(KeyNumber);

KeyNumber key_number(std::string_view key) {
  KeyNumber number = 0;
  for (std::size_t at = 0; at < kKeyNumberBytes; ++at) {
    number = number << 8U | (at < key.size() ? static_cast<unsigned char>(key[at]) : 0U);
  }
  return number;
}

std::string key_bytes(KeyNumber number) {
  std::string key(kKeyNumberBytes, '\0');
  for (auto byte = key.rbegin(); byte != key.rend(); ++byte, number >>= 8U) *byte = static_cast<char>(number);
  return key;
}

// An iterator stops for good at a bad block. This finds a key past it by doubling the stride, and then the
// first such key by halving. Null if the file has no more.
std::unique_ptr<rocksdb::Iterator> seek_past_damage(rocksdb::SstFileReader& file, KeyNumber bad) {
  const auto seek = [&file](KeyNumber target) {
    std::unique_ptr<rocksdb::Iterator> iterator(file.NewIterator(rocksdb::ReadOptions()));
    iterator->Seek(key_bytes(target));
    return iterator;
  };
  KeyNumber good = bad;
  for (KeyNumber stride = 1; !seek(good)->status().ok(); stride *= 2) {
    if (stride == 0 || good + stride < good) return nullptr;
    bad = std::exchange(good, good + stride);
  }
  while (good - bad > 1) {
    const KeyNumber middle = bad + (good - bad) / 2;
    (seek(middle)->status().ok() ? good : bad) = middle;
  }
  return seek(good);
}

bool scavenge_table(const std::filesystem::path& path, const OnKeyValue& on_key_value) {
  const rocksdb::Options options(rocksdb::DBOptions(), Database::table_options(Table::batches));
  rocksdb::SstFileReader file(options);
  if (would_abort_rocksdb(path) || !file.Open(path).ok()) return false;
  const auto* table =
      std::ranges::find(kTables, file.GetTableProperties()->column_family_name, Database::table_name);
  if (table == kTables.end()) return false;
  if (*table == Table::catalog) return true;
  std::unique_ptr<rocksdb::Iterator> entry(file.NewIterator(rocksdb::ReadOptions()));
  entry->SeekToFirst();
  KeyNumber next = 0;
  for (bool whole = true;; whole = false) {
    for (; entry != nullptr && entry->Valid(); entry->Next()) {
      on_key_value(*table, entry->key().ToStringView(), entry->value().ToStringView());
      next = key_number(entry->key().ToStringView()) + 1;
    }
    if (entry == nullptr || entry->status().ok()) return whole;
    entry = seek_past_damage(file, next);
  }
}

class PutHandler final : public rocksdb::WriteBatch::Handler {
 public:
  explicit PutHandler(const OnKeyValue& on_key_value) : on_key_value_(&on_key_value) {}

  rocksdb::Status PutCF(std::uint32_t table, const rocksdb::Slice& key,
                        const rocksdb::Slice& value) override {
    if (table < kTables.size() && kTables.at(table) != Table::catalog)
      (*on_key_value_)(kTables.at(table), key.ToStringView(), value.ToStringView());
    return rocksdb::Status::OK();
  }

  // What a repacking took out of the journal is still true.
  rocksdb::Status DeleteRangeCF(std::uint32_t /*table*/, const rocksdb::Slice& /*first*/,
                                const rocksdb::Slice& /*end*/) override {
    return rocksdb::Status::OK();
  }

 private:
  const OnKeyValue* on_key_value_;
};

// RocksDB has no public reader for a write-ahead log. It is blocks of 32 KiB, each a run of fragments: a
// masked CRC-32C, a length, a kind, and the bytes.
struct Fragment {
  enum Kind : std::uint8_t { whole = 1, first, middle, last };
  static constexpr std::size_t kHeaderBytes = 7;

  std::uint8_t kind;
  std::string_view bytes;

  static std::optional<Fragment> at_start_of(std::string_view block) {
    std::uint32_t stored = 0;
    std::uint16_t length = 0;
    std::memcpy(&stored, block.data(), sizeof stored);
    std::memcpy(&length, block.data() + sizeof stored, sizeof length);
    const auto kind = static_cast<std::uint8_t>(block[kHeaderBytes - 1]);
    if (kind < whole || kind > last || length > block.size() - kHeaderBytes) return std::nullopt;
    boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
    crc.process_bytes(block.data() + kHeaderBytes - 1, length + 1U);
    if (std::rotr(std::uint32_t{crc.checksum()}, 15) + 0xA282EAD8U != stored) return std::nullopt;
    return Fragment{kind, block.substr(kHeaderBytes, length)};
  }
};

bool scavenge_write_ahead_log(const std::filesystem::path& path, const OnKeyValue& on_key_value) {
  const File file(path, O_RDONLY);
  PutHandler handler(on_key_value);
  std::string buffer(32768, '\0');
  std::optional<std::string> record;
  bool whole = true;
  // A write is many entries. If its end is lost, those before the damage are still good.
  const auto hand_over = [&] {
    if (record && !rocksdb::WriteBatch(std::move(*record)).Iterate(&handler).ok()) whole = false;
    record.reset();
  };
  for (std::uint64_t offset = 0; offset < file.size(); offset += buffer.size()) {
    std::string_view block(buffer.data(), file.read_at(offset, buffer));
    while (block.size() >= Fragment::kHeaderBytes) {
      const std::optional<Fragment> fragment = Fragment::at_start_of(block);
      block.remove_prefix(fragment ? Fragment::kHeaderBytes + fragment->bytes.size() : 1);
      whole = whole && fragment;
      if (!fragment || fragment->kind <= Fragment::first) hand_over();
      if (!fragment) continue;
      if (fragment->kind <= Fragment::first) record.emplace();
      if (record) record->append(fragment->bytes);
    }
  }
  hand_over();
  return whole;
}

}  // namespace

std::vector<std::string> scavenge(const std::filesystem::path& directory, const OnKeyValue& on_key_value) {
  std::vector<std::string> problems;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::filesystem::path& path = entry.path();
    const bool whole = path.extension() == ".sst"
                           ? scavenge_table(path, on_key_value)
                           : path.extension() != ".log" || scavenge_write_ahead_log(path, on_key_value);
    if (!whole) problems.push_back("part of " + path.filename().string() + " cannot be read");
  }
  std::ranges::sort(problems);
  return problems;
}

}  // namespace hindsight::storage
