#include "replay/input/files/text_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"
#include "replay/input/files/json_record.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight::replay {
namespace {

constexpr std::size_t kTextChunkBytes = std::size_t{128} << 10U;

}  // namespace

TextReader::TextReader(const UnpackedFile& file) : file_(&file) {
  constexpr std::size_t kBytesToRecognise = 4096;
  while (end_ < kBytesToRecognise && read_more()) {
  }
  if (const char* encoding = wide_encoding_of(window())) {
    decoder_.emplace(encoding);
    append_decoded(std::string_view(text_).substr(0, std::exchange(end_, 0)));
  }
  if (window().starts_with(kUtf8Mark)) consume(kUtf8Mark.size());
  if (window().find('\n') == std::string_view::npos && window().find('\r') < window().size() - 1)
    line_end_ = '\r';
}

void TextReader::append_decoded(std::string_view bytes) {
  const std::string decoded = decoder_->decode(bytes);
  text_.resize(end_);
  text_ += decoded;
  end_ = text_.size();
  text_.resize(end_ + TraceParser::kPadding);
}

bool TextReader::read_more() {
  if (begin_ != 0) std::memmove(text_.data(), text_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  text_.resize(std::max(text_.size(), end_ + kTextChunkBytes + TraceParser::kPadding));
  const std::size_t count = file_->read_some({text_.data() + end_, kTextChunkBytes});
  if (decoder_) {
    append_decoded(std::string_view(text_).substr(end_, count));
  } else {
    end_ += count;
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

std::optional<std::string_view> TextReader::next_object() {
  const auto take = [this](std::size_t bytes) {
    const std::string_view taken = window().substr(0, bytes);
    line_ends_passed_ += std::ranges::count(taken, line_end_);
    consume(taken.size());
    return taken;
  };
  do {
    take(window().find_first_not_of(kBetweenObjects));
  } while (window().empty() && read_more());
  if (window().empty()) return std::nullopt;
  line_number_ = line_ends_passed_ + 1;
  const auto find_end = [this] {
    return window().starts_with('{') ? object_length(window()).value_or(std::string_view::npos)
                                     : window().find_first_of("{\r\n");
  };
  std::size_t length = find_end();
  while (length == std::string_view::npos && window().size() <= limits::kMaxLineBytes && read_more())
    length = find_end();
  if (std::min(length, window().size()) > limits::kMaxLineBytes)
    throw Error("{}:{}: the record is longer than the limit of 1 MiB", name(), line_number_);
  return take(length);
}

}  // namespace hindsight::replay
