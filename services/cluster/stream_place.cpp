#include "services/cluster/stream_place.hpp"

#include <cassert>

#include "storage/bytes/big_endian.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::cluster {
namespace {

// The file has `seq` as a guarded number, which is all that the first release reads and writes. Then come the
// marks, each a number and a hash, and a mark of zeros.
constexpr std::size_t kMarksOffset = 2 * storage::kNumberBytes;
constexpr std::size_t kMarkBytes = storage::kNumberBytes + sizeof(storage::Hash);
constexpr std::size_t kMostMarksRead = 256;

}  // namespace

void StreamPlace::advance(const StreamMark& mark) {
  assert(marks.empty() || marks.back().seq < mark.seq);
  seq = mark.seq;
  marks.push_back(mark);
  // A mark goes once its two neighbours are no further apart than the newer of them is old.
  for (std::size_t newer = marks.size() - 1; newer >= 2; --newer) {
    if (marks[newer].seq - marks[newer - 2].seq <= seq - marks[newer].seq)
      marks.erase(marks.begin() + static_cast<std::ptrdiff_t>(newer - 1));
  }
}

StreamPlace read_place(const File& file) {
  StreamPlace place{storage::read_guarded_number(file)};
  std::string bytes(kMostMarksRead * kMarkBytes, '\0');
  bytes.resize(file.read_at(kMarksOffset, bytes));
  for (std::string_view rest = bytes; rest.size() >= kMarkBytes; rest.remove_prefix(kMarkBytes)) {
    const std::uint64_t seq = storage::from_big_endian(rest.substr(0, storage::kNumberBytes));
    if (seq > place.seq || seq <= (place.marks.empty() ? 0 : place.marks.back().seq)) break;
    place.marks.push_back({seq, storage::hash_from(rest.substr(storage::kNumberBytes))});
  }
  return place;
}

void write_place(File& file, const StreamPlace& place) {
  std::string bytes;
  for (const StreamMark& mark : place.marks)
    bytes.append(storage::to_big_endian(mark.seq)).append(storage::bytes_of(mark.hash));
  file.write_at(kMarksOffset, bytes.append(kMarkBytes, '\0'));
  storage::write_guarded_number(file, place.seq);
}

}  // namespace hindsight::cluster
