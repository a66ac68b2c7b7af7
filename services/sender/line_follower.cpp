#include "services/sender/line_follower.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;
constexpr std::size_t kComparedBytes = 4096;

// Without O_NONBLOCK, opening a named pipe would wait for its writer, and no signal could end that.
File open_input(const std::string& path) {
  return path == "-" ? File::standard_input() : File(path, O_RDONLY | O_NONBLOCK);
}

}  // namespace

LineFollower::LineFollower(const std::string& path, Listener listener)
    : file_(open_input(path)),
      is_file_(path != "-" && std::filesystem::is_regular_file(path)),
      listener_(std::move(listener)),
      chunk_(kChunkBytes, '\0') {}

bool LineFollower::read(std::chrono::milliseconds patience) {
  if (has_ended_) return false;
  const std::size_t count = is_file_ ? read_file(chunk_, patience) : read_pipe(chunk_, patience);
  offset_ += count;
  split({chunk_.data(), count});
  if (end_offset_ && (count == 0 || offset_ >= *end_offset_)) has_ended_ = true;
  if (has_ended_) end_line();
  return count != 0;
}

void LineFollower::end_here() {
  if (end_offset_) return;
  int waiting = 0;
  if (!is_file_) ::ioctl(file_.descriptor(), FIONREAD, &waiting);
  end_offset_ = is_file_ ? file_.size() : offset_ + waiting;
}

std::size_t LineFollower::read_pipe(std::span<char> into, std::chrono::milliseconds patience) {
  pollfd readable{file_.descriptor(), POLLIN, 0};
  if (::poll(&readable, 1, static_cast<int>(patience.count())) <= 0) return 0;
  const std::size_t count = file_.read_some(into);
  has_ended_ = count == 0;
  return count;
}

std::size_t LineFollower::read_file(std::span<char> into, std::chrono::milliseconds patience) {
  // A file that was rotated is read to its end before its successor.
  if (file_.size() <= offset_) open_replacement();
  if (!holds_what_was_read(file_)) start_over();
  const std::size_t count = file_.read_at(offset_, into);
  last_bytes_.append(into.data(), count);
  last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kComparedBytes));
  if (count == 0) std::this_thread::sleep_for(patience);
  return count;
}

bool LineFollower::holds_what_was_read(const File& file) const {
  std::string there(last_bytes_.size(), '\0');
  return file.read_at(offset_ - there.size(), there) == there.size() && there == last_bytes_;
}

// While the path names nothing, or an empty file, the writer may still be writing to the old one.
void LineFollower::open_replacement() {
  struct stat ours{};
  struct stat named{};
  if (::fstat(file_.descriptor(), &ours) != 0 || ::stat(name().c_str(), &named) != 0) return;
  if (named.st_size == 0 || (named.st_dev == ours.st_dev && named.st_ino == ours.st_ino)) return;
  file_ = open_input(name());
  if (end_offset_) end_offset_ = file_.size();
}

void LineFollower::start_over() {
  end_line();
  offset_ = lines_ = 0;
  last_bytes_.clear();
  listener_.on_start_over();
}

void LineFollower::split(std::string_view bytes) {
  while (!bytes.empty()) {
    // A file that is truncated under its writer gets NULs in place of what it had, which are no part of a
    // line.
    if (line_.empty()) bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of('\0')));
    const std::string_view part = bytes.substr(0, bytes.find('\n'));
    is_too_long_ = is_too_long_ || line_.size() + part.size() > limits::kMaxLineBytes;
    if (!is_too_long_) line_ += part;
    if (part.size() == bytes.size()) return;
    bytes.remove_prefix(part.size() + 1);
    end_line();
  }
}

void LineFollower::end_line() {
  ++lines_;
  line_.erase(line_.find_last_not_of(" \t\r") + 1);
  const std::size_t size = line_.size();
  line_.append(TraceParser::kPadding, ' ');
  const std::string_view text = without_utf8_mark({line_.data(), is_too_long_ ? 0 : size});
  if (is_too_long_ || !text.empty()) listener_.on_line({lines_, text, is_too_long_});
  line_.clear();
  is_too_long_ = false;
}

}  // namespace hindsight
