#include "services/feed/feed_store.hpp"

#include <rocksdb/write_batch.h>

#include <limits>
#include <set>

#include "storage/bytes/big_endian.hpp"

namespace hindsight::feed {
namespace {

constexpr const char* kCountKey = "count";
constexpr const char* kProgressKey = "progress";
constexpr const char* kProgressMarkKey = "progress-mark";  // The first release stored none.
constexpr const char* kIndexedKey = "indexed";
constexpr const char* kSweptKey = "swept";

// What the keys that list a match's findings start with. Each goes on with a finding's number.
std::string index_prefix(std::string_view match) {
  return "of-match/" + storage::to_big_endian(match.size()).append(match);
}

std::string message_key(std::uint64_t number) { return "message/" + storage::to_big_endian(number); }

std::uint64_t take_number(std::string_view& bytes) {
  const std::uint64_t number = storage::from_big_endian(bytes.substr(0, storage::kNumberBytes));
  bytes.remove_prefix(storage::kNumberBytes);
  return number;
}

std::string mark_bytes(storage::Mark mark) {
  return storage::to_big_endian(to_number(mark.end)) + storage::to_big_endian(mark.hash);
}

// A mark that was never stored is that of the start of the log.
storage::Mark mark_from(const std::optional<std::string>& stored) {
  if (!stored) return {};
  std::string_view rest = *stored;
  return {storage::Position{take_number(rest)}, take_number(rest)};
}

}  // namespace

std::vector<std::string> FeedStore::announce(const std::vector<Announcement>& announcements,
                                             const replay::LiveProgress& progress) {
  rocksdb::WriteBatch batch;
  std::vector<std::string> added;
  std::set<std::string> seen;
  std::uint64_t number = count();
  for (const auto& [identity, message] : announcements) {
    const std::string key = "identity/" + identity;
    if (!seen.insert(key).second || database_.get(key)) continue;
    WireMessage framed = decode_message(message);
    framed.number = number;
    framed.message.position = to_number(progress.next - 1);
    batch.Put(key, {});
    batch.Put(message_key(number++), added.emplace_back(encode(framed)));
  }
  std::string state = storage::to_big_endian(to_number(progress.next));
  for (const std::string& match : progress.open_matches)
    state += storage::to_big_endian(match.size()) + match;
  batch.Put(kProgressKey, state);
  batch.Put(kProgressMarkKey, mark_bytes(progress.mark));
  batch.Put(kCountKey, storage::to_big_endian(number));
  database_.write(batch, !added.empty());
  return added;
}

replay::LiveProgress FeedStore::progress() {
  const std::optional<std::string> state = database_.get(kProgressKey);
  if (!state) return {};
  std::string_view rest = *state;
  replay::LiveProgress progress{storage::Position{take_number(rest)}};
  while (!rest.empty()) {
    const std::uint64_t size = take_number(rest);
    rest.remove_prefix(progress.open_matches.emplace_back(rest.substr(0, size)).size());
  }
  progress.mark = mark_from(database_.get(kProgressMarkKey));
  return progress;
}

std::uint64_t FeedStore::count() {
  const std::optional<std::string> count = database_.get(kCountKey);
  return count ? storage::from_big_endian(*count) : 0;
}

std::string FeedStore::message(std::uint64_t number) {
  std::optional<std::string> message = database_.get(message_key(number));
  if (!message) database_.refuse_damaged(fmt::format("it has lost finding number {}", number));
  return std::move(*message);
}

std::uint64_t FeedStore::first_from(storage::Position position) {
  std::uint64_t low = 0;
  for (std::uint64_t high = count(); low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (decode_message(message(middle)).message.position < to_number(position)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::uint64_t FeedStore::hash_of(std::uint64_t number) {
  const std::string stored = message(number);
  const Message decoded = decode_message(stored).message;
  if (decoded.kind == Message::Kind::pruned) return decoded.last_seq;
  return storage::from_big_endian(
      storage::bytes_of(storage::sha256({stored})).substr(0, storage::kNumberBytes));
}

// The index is made only when it is needed, so that it also covers what the first release stored.
void FeedStore::index_findings() {
  constexpr std::uint64_t kNumbersAWrite = 4096;
  const std::optional<std::string> indexed = database_.get(kIndexedKey);
  for (std::uint64_t number = indexed ? storage::from_big_endian(*indexed) : 0; number < count();) {
    rocksdb::WriteBatch batch;
    for (const std::uint64_t end = std::min(count(), number + kNumbersAWrite); number < end; ++number) {
      const std::string stored = message(number);
      const Message decoded = decode_message(stored).message;
      if (decoded.kind == Message::Kind::finding)
        batch.Put(index_prefix(decoded.match).append(storage::to_big_endian(number)), {});
    }
    batch.Put(kIndexedKey, storage::to_big_endian(number));
    database_.write(batch, false);
  }
}

std::vector<std::uint64_t> FeedStore::findings_of(std::string_view match) {
  index_findings();
  const std::vector<std::string> keys =
      database_.keys_under(index_prefix(match), {}, std::numeric_limits<std::size_t>::max());
  std::vector<std::uint64_t> numbers;
  numbers.reserve(keys.size());
  for (const std::string& number : keys) numbers.push_back(storage::from_big_endian(number));
  return numbers;
}

// They stay in the index until the end, so that after a crash all of this is done again.
void FeedStore::remove_findings(const std::map<std::uint64_t, std::string>& matches_by_number,
                                storage::Mark swept) {
  rocksdb::WriteBatch blanks;
  rocksdb::WriteBatch done;
  for (const auto& [number, match] : matches_by_number) {
    const Message blank{.kind = Message::Kind::pruned,
                        .position = decode_message(message(number)).message.position,
                        .last_seq = hash_of(number)};
    blanks.Put(message_key(number), encode(WireMessage{blank, number}));
    done.Delete(index_prefix(match).append(storage::to_big_endian(number)));
  }
  if (!matches_by_number.empty()) {
    database_.write(blanks, false);
    database_.compact(message_key(matches_by_number.begin()->first),
                      message_key(matches_by_number.rbegin()->first));
  }
  done.Put(kSweptKey, mark_bytes(swept));
  database_.write(done, false);
}

storage::Mark FeedStore::swept() { return mark_from(database_.get(kSweptKey)); }

std::optional<FeedStore::Place> FeedStore::place(const std::string& name) {
  const std::optional<std::string> value = database_.get("cursor/" + name);
  if (!value) return std::nullopt;
  std::string_view rest = *value;
  const Cursor cursor{take_number(rest), take_number(rest)};
  return Place{cursor, std::string(rest)};
}

void FeedStore::set_place(const std::string& name, const Place& place, bool sync) {
  database_.put("cursor/" + name,
                storage::to_big_endian(place.cursor.position) + storage::to_big_endian(place.cursor.number) +
                    place.mark,
                sync);
}

std::vector<ListedName> FeedStore::places(const std::string& prefix, const std::string& after,
                                          std::size_t most) {
  std::vector<ListedName> listed;
  for (const std::string& name : database_.keys_under("cursor/" + prefix, after, most)) {
    if (const std::optional<Place> stored = place(prefix + name)) listed.push_back({name, stored->cursor});
  }
  return listed;
}

void FeedStore::forget_place(const std::string& name) { database_.erase("cursor/" + name); }

}  // namespace hindsight::feed
