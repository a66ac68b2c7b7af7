#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace hindsight {

// Reads the lines of a pipe or a growing file as they are written. A file is followed by its path, so it may
// be truncated, rotated or replaced meanwhile. Its memory is bounded by the longest line that is allowed.
class LineFollower {
 public:
  struct Line {
    std::uint64_t number = 0;  // From 1, and from 1 again when the file starts over.
    // With no byte-order mark or line ending. It is padded for TraceParser, and valid during the call.
    std::string_view text;
    bool is_too_long = false;  // Then `text` is empty.
  };

  struct Listener {
    std::function<void(const Line&)> on_line;
    // The file no longer holds what was read, so the next line is the first of its new content.
    std::function<void()> on_start_over;
  };

  // "-" is standard input. Throws if the path cannot be opened.
  LineFollower(const std::string& path, Listener listener);

  // Reads a bounded amount, and hands over the lines that this completes. If there is nothing to read, it
  // waits for at most `patience`. Returns whether it read anything.
  bool read(std::chrono::milliseconds patience);
  // Makes the input end after the bytes that are in it now.
  void end_here();

  // True once the last line has been handed over, with or without its newline. A file ends only through
  // end_here().
  bool has_ended() const { return has_ended_; }
  bool is_pipe() const { return !is_file_; }
  const std::string& name() const { return file_.name(); }

 private:
  std::size_t read_pipe(std::span<char> into, std::chrono::milliseconds patience);
  std::size_t read_file(std::span<char> into, std::chrono::milliseconds patience);
  bool holds_what_was_read(const File& file) const;
  void open_replacement();
  void start_over();
  void split(std::string_view bytes);
  void end_line();

  File file_;
  bool is_file_;
  Listener listener_;
  std::string chunk_;
  std::uint64_t offset_ = 0;
  std::string last_bytes_;  // Those just before offset_, by which a file that was rewritten is noticed.
  std::optional<std::uint64_t> end_offset_;
  bool has_ended_ = false;

  std::string line_;  // So far, unless it is too long.
  bool is_too_long_ = false;
  std::uint64_t lines_ = 0;
};

}  // namespace hindsight
