#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "replay/input/files/text_decoder.hpp"
#include "replay/input/files/unpack.hpp"

namespace hindsight::replay {

// A file as UTF-8, whether it was saved as that or as UTF-16, through a window that slides along it. What it
// hands out is valid until it is next asked for more, and is followed by enough readable bytes for the JSON
// parser.
class TextReader {
 public:
  // The file must outlive the reader.
  explicit TextReader(const UnpackedFile& file);

  // What has been read and not consumed. At first, the start of the file with no byte-order mark.
  std::string_view window() const { return std::string_view(text_).substr(begin_, end_ - begin_); }
  void consume(std::size_t bytes) {
    assert(bytes <= end_ - begin_);
    begin_ += bytes;
  }
  // Adds more of the file to the window. Returns false at the end of the file.
  bool read_more();

  // The next line with no line ending, or nothing at the end. Throws if it is longer than the limit, unless
  // `cut_long_lines`, which gives its start instead.
  std::optional<std::string_view> next_line(bool cut_long_lines = false);
  // The next object of a JSON array or of a series, or nothing at the end. Stray text and an object that was
  // cut off are given as they are. Throws if it is longer than the limit. Do not mix it with next_line().
  std::optional<std::string_view> next_object();
  // The number of the line on which the last line or object started, counted from 1.
  std::uint64_t line_number() const { return line_number_; }

  const std::string& name() const { return file_->name; }

 private:
  void append_decoded(std::string_view bytes);

  const UnpackedFile* file_;
  std::optional<TextDecoder> decoder_;  // Empty for UTF-8.
  char line_end_ = '\n';
  std::string text_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool in_long_line_ = false;  // The rest of a line that was cut has yet to be skipped.
  std::uint64_t line_number_ = 0;
  std::uint64_t line_ends_passed_ = 0;  // By next_object().
};

}  // namespace hindsight::replay
