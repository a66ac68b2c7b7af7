#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace hindsight::replay {

// A file as UTF-8, whether it was saved as that or as UTF-16, through a window that slides along it. What it
// hands out is valid until it is next asked for more, and is followed by enough readable bytes for the JSON
// parser.
class TextReader {
 public:
  explicit TextReader(File file);

  // What has been read and not consumed. At first, the start of the file with no byte-order mark.
  std::string_view window() const { return std::string_view(text_).substr(begin_, end_ - begin_); }
  void consume(std::size_t bytes) { begin_ += bytes; }
  // Widens the window. False at the end of the file.
  bool read_more();

  // The next line with no line ending, or nothing at the end. Throws if it is longer than the limit, unless
  // `cut_long_lines`, which gives its start instead.
  std::optional<std::string_view> next_line(bool cut_long_lines = false);
  // Of the line last given, from 1.
  std::uint64_t line_number() const { return line_number_; }

  const std::string& name() const { return file_.name(); }
  // For showing progress. The size of a pipe is 0.
  std::uint64_t bytes_read() const { return bytes_read_; }
  std::uint64_t file_size() const { return file_.size(); }

 private:
  enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

  void detect_encoding();
  void decode_utf16();

  File file_;
  Encoding encoding_ = Encoding::utf8;
  char line_end_ = '\n';
  std::string text_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string undecoded_;
  bool in_long_line_ = false;
  std::uint64_t line_number_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace hindsight::replay
