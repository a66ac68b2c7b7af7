#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight::replay {

// The strings and numbers at the top level of any JSON object, for lines whose form is not yet known.
class JsonRecord {
 public:
  struct Member {
    std::string name;  // In lower case.
    std::string text;  // A string with its escapes undone, or a number in decimal.
  };

  JsonRecord();
  ~JsonRecord();

  // Replaces the members. Returns false, and leaves none, unless `text` is one whole JSON object.
  bool parse(std::string_view text);

  // These views are valid until the next parse().
  std::span<const Member> members() const { return members_; }
  std::optional<std::string_view> find(std::string_view name) const;

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  std::vector<Member> members_;
};

// What may stand around the objects of a file.
inline constexpr std::string_view kBetweenObjects("[],\0\x1A \t\r\n", 9);

// The length of the object or array that `text` starts with. Empty if the text ends first.
std::optional<std::size_t> object_length(std::string_view text);

// Whether JSON that starts like this is one array, or objects that a tool has spread over many lines.
bool ignores_line_ends(std::string_view start);

}  // namespace hindsight::replay
