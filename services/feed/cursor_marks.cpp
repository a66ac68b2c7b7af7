#include "services/feed/cursor_marks.hpp"

#include <sstream>

namespace hindsight::feed {

std::string CursorMarks::mark_of(Cursor cursor) const {
  const std::uint64_t finding = cursor.number != 0 ? store_->hash_of(cursor.number - 1) : 0;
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
