#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <hindsight/events.hpp>

namespace hindsight {

// One object of a trace. What is absent from it follows from the source's previous line.
struct TraceLine {
  std::string_view match;
  std::string_view source;
  std::optional<Seq> seq;
  std::optional<std::uint64_t> frame;
  std::optional<double> time;
  Event event;  // Its body and extra only.
};

class TraceParser {
 public:
  // How many bytes past the end of a line the parser may look at.
  static constexpr std::size_t kPadding = 64;

  // Events' names go into `names`, which must outlive the parser.
  explicit TraceParser(Names& names);
  ~TraceParser();

  // The result is valid until the next call. Throws Error, naming the field if there is one to blame.
  TraceLine& parse(std::string_view padded_line);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace hindsight
