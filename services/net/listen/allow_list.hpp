#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight::net {

enum class Right : std::uint8_t { publish_client, publish_server, subscribe };

// Who may do what. Each line of its file is NAME PUBLIC_KEY GRANTS MATCH_PATTERN SOURCE_PATTERN.
class AllowList {
 public:
  struct Grant {
    Right right;
    std::string match_pattern;
    std::string source_pattern;
  };

  struct Holder {
    std::string name;
    std::vector<Grant> grants;

    bool has(Right right) const;
    bool may_read_all() const;
    bool may(Right right, std::string_view match, std::string_view source) const;
  };

  // Throws, naming `origin` and the line.
  static AllowList parse(std::string_view text, const std::string& origin);

  // Null if the key is not listed.
  const Holder* find(std::string_view public_key) const;
  // Whether some key that `earlier` let read everything has lost that right in this list.
  bool drops_a_reader_of_all(const AllowList& earlier) const;
  std::size_t size() const { return holders_.size(); }
  // The names on the lines that grant `publish` with no role, which stands for both.
  const std::vector<std::string>& plain_publishers() const { return plain_publishers_; }

 private:
  void add_line(const std::string& line);

  std::map<std::string, Holder, std::less<>> holders_;
  std::vector<std::string> plain_publishers_;
};

// `*` stands for any run of characters; everything else for itself.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace hindsight::net
