#pragma once

#include <gmock/gmock.h>

#include "replay/input/recording.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::replay {

class Reading : public testing::Test {
 protected:
  // Each text is saved as a file: 1.txt, 2.txt and so on.
  std::vector<std::string> save(const std::vector<std::string>& texts) const {
    std::vector<std::string> paths;
    paths.reserve(texts.size());
    for (const std::string& text : texts)
      paths.push_back(test::write_file(scratch / (std::to_string(paths.size() + 1) + ".txt"), text));
    return paths;
  }

  // All the events as a trace, or the error.
  std::string read_paths(const std::vector<std::string>& paths) {
    std::string trace;
    const std::string error = test::error_of([&] {
      const Recording recording(paths, options);
      for (std::size_t place = 0; place < recording.size(); ++place) {
        const auto match = recording.open(place);
        for (std::size_t source = 0; source < match->sources().size(); ++source) {
          const auto cursor = match->read(source);
          while (const Event* event = cursor->next())
            append_trace_line(trace, match->name(), match->sources()[source].text(), *event);
        }
      }
    });
    return error == "no error" ? trace : error;
  }

  std::string read(const std::string& text) { return read_paths(save({text})); }

  TemporaryDirectory scratch;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  InputOptions options{.warn = [this](const std::string& warning) { warnings.push_back(warning); },
                       .note = [this](const std::string& note) { notes.push_back(note); }};
};

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

inline std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text)
    bytes += {static_cast<char>(big_endian ? unit >> 8U : unit),
              static_cast<char>(big_endian ? unit : unit >> 8U)};
  return bytes;
}

}  // namespace hindsight::replay
