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

}  // namespace hindsight::replay
