#include "services/feed/cursor_marks.hpp"

#include <sstream>

#include "storage/bytes/big_endian.hpp"

namespace hindsight::feed {

std::string CursorMarks::mark_of(Cursor cursor) const {
  std::uint64_t finding = 0;
  if (cursor.number != 0) {
    const storage::Hash hash = storage::sha256({store_->message(cursor.number - 1)});
    finding = storage::from_big_endian(storage::bytes_of(hash).substr(0, storage::kNumberBytes));
  }
  return fmt::format("{} {} {:x} {:x}", cursor.position, cursor.number,
                     history_->mark_at(storage::Position{cursor.position}).hash, finding);
}

bool CursorMarks::holds(std::string_view mark) const {
  if (mark.empty()) return true;
  Cursor cursor;
  std::istringstream(std::string(mark)) >> cursor.position >> cursor.number;
  return cursor.position <= history_->size() && (cursor.number == 0 || cursor.number <= store_->count()) &&
         mark_of(cursor) == mark;
}

}  // namespace hindsight::feed
