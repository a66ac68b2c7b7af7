#include "replay/input/files/text_reader.hpp"

#include <cstring>
#include <utility>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight::replay {
namespace {

constexpr std::size_t kTextChunkBytes = std::size_t{128} << 10U;

}  // namespace

TextReader::TextReader(File file) : file_(std::move(file)) {
  constexpr std::size_t kBytesToRecognise = 4096;
  while (end_ < kBytesToRecognise && read_more()) {
  }
  detect_encoding();
  if (window().starts_with(kUtf8Mark)) consume(kUtf8Mark.size());
  if (window().find('\n') == std::string_view::npos && window().find('\r') < window().size() - 1)
    line_end_ = '\r';
}

void TextReader::detect_encoding() {
  const std::string_view start = window().substr(0, 4);
  if (start.size() < 2) return;
  if (start == std::string_view("\xFF\xFE\0\0", 4) || start == std::string_view("\0\0\xFE\xFF", 4)) {
    throw Error("{} is UTF-32; save it as UTF-8 or UTF-16", name());
  }
  const auto is_ascii_at = [start](std::size_t low) {
    return start.size() == 4 && start[low] != 0 && start[1 - low] == 0 && start[2 + low] != 0 &&
           start[3 - low] == 0;
  };
  if (start.starts_with("\xFF\xFE") || is_ascii_at(0)) encoding_ = Encoding::utf16_little;
  if (start.starts_with("\xFE\xFF") || is_ascii_at(1)) encoding_ = Encoding::utf16_big;
  if (encoding_ == Encoding::utf8) return;
  undecoded_ = window();
  end_ = 0;
  decode_utf16();
}

// A unit or a surrogate pair that a read has split waits for the next.
void TextReader::decode_utf16() {
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(undecoded_[at + high]) << 8U |
           static_cast<unsigned char>(undecoded_[at + 1 - high]);
  };
  text_.resize(end_);
  std::size_t at = 0;
  for (; at + 2 <= undecoded_.size(); at += 2) {
    char32_t code_point = unit(at);
    if (code_point >= 0xD800 && code_point < 0xDC00) {
      if (at + 4 > undecoded_.size()) break;
      if (const char32_t low = unit(at + 2); low >= 0xDC00 && low < 0xE000) {
        code_point = 0x10000 + ((code_point - 0xD800) << 10U) + (low - 0xDC00);
        at += 2;
      }
    }
    append_utf8(text_, code_point >= 0xD800 && code_point < 0xE000 ? U'\uFFFD' : code_point);
  }
  undecoded_.erase(0, at);
  end_ = text_.size();
  text_.resize(end_ + TraceParser::kPadding);
}

bool TextReader::read_more() {
  if (begin_ != 0) std::memmove(text_.data(), text_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  text_.resize(std::max(text_.size(), end_ + kTextChunkBytes + TraceParser::kPadding));
  const std::size_t count = file_.read_some({text_.data() + end_, kTextChunkBytes});
  bytes_read_ += count;
  if (encoding_ == Encoding::utf8) {
    end_ += count;
  } else {
    undecoded_.append(text_, end_, count);
    decode_utf16();
  }
  return count != 0;
}

std::optional<std::string_view> TextReader::next_line(bool cut_long_lines) {
  std::size_t length = window().find(line_end_);
  while (in_long_line_) {
    in_long_line_ = length == std::string_view::npos;
    consume(in_long_line_ ? window().size() : length + 1);
    if (in_long_line_ && !read_more()) return std::nullopt;
    length = window().find(line_end_);
  }
  for (std::size_t searched = window().size();
       length == std::string_view::npos && searched <= limits::kMaxLineBytes && read_more();
       searched = window().size()) {
    length = window().find(line_end_, searched);
  }
  if (window().empty()) return std::nullopt;
  ++line_number_;
  std::string_view line = window().substr(0, length);
  if (line.size() > limits::kMaxLineBytes) {
    if (!cut_long_lines)
      throw Error("{}:{}: the line is longer than the limit of 1 MiB", name(), line_number_);
    in_long_line_ = length == std::string_view::npos;
  }
  consume(line.size() + (length == std::string_view::npos ? 0 : 1));
  // Files that were joined carry a mark in the middle.
  line = without_utf8_mark(line);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace hindsight::replay
