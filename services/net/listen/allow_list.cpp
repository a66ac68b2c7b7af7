#include "services/net/listen/allow_list.hpp"

#include <algorithm>
#include <sstream>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "replay/match/match.hpp"
#include "schemas/events/limits.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::net {

bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  for (star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

bool AllowList::Holder::has(Right right) const {
  return std::ranges::find(grants, right, &Grant::right) != grants.end();
}

bool AllowList::Holder::may_read_all() const {
  return std::ranges::any_of(grants, [](const Grant& grant) {
    return grant.right == Right::subscribe && grant.match_pattern == "*" && grant.source_pattern == "*";
  });
}

bool AllowList::Holder::may(Right right, std::string_view match, std::string_view source) const {
  return std::ranges::any_of(grants, [&](const Grant& grant) {
    return grant.right == right && matches_pattern(grant.match_pattern, match) &&
           (matches_pattern(grant.source_pattern, source) ||
            replay::answers_to(source, grant.source_pattern));
  });
}

AllowList AllowList::parse(std::string_view text, const std::string& origin) {
  AllowList list;
  text = without_utf8_mark(text);
  for (int number = 1; !text.empty(); ++number) {
    const std::string line(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    // A key may hold '#', so only whole lines are comments.
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
    try {
      list.add_line(line);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", origin, number, error.what());
    }
  }
  return list;
}

void AllowList::add_line(const std::string& line) {
  std::istringstream words(line);
  std::string name;
  std::string key;
  std::string rights;
  std::string match;
  std::string source;
  std::string more;
  if (!(words >> name >> key >> rights >> match >> source) || words >> more) {
    throw Error("a line has five words: NAME PUBLIC_KEY GRANTS MATCH_PATTERN SOURCE_PATTERN");
  }
  if (!is_utf8(name) || name.size() > limits::kMaxNameBytes)
    throw Error("the name is not UTF-8, or is too long");
  if (!curve::is_key(key)) throw Error("the second word is not a public key of 40 characters");
  Holder& holder = holders_.try_emplace(key, Holder{name, {}}).first->second;
  if (holder.name != name) throw Error("this key already belongs to {}", in_quotes(holder.name));
  std::istringstream right_words(as_keyword(rights));
  for (std::string word; std::getline(right_words, word, ',');) {
    const std::size_t before = holder.grants.size();
    const auto grant = [&](Right right) { holder.grants.push_back({right, match, source}); };
    if (word == "publish:client" || word == "publish") grant(Right::publish_client);
    if (word == "publish:server" || word == "publish") grant(Right::publish_server);
    if (word == "subscribe") grant(Right::subscribe);
    if (word == "publish") plain_publishers_.push_back(name);
    if (holder.grants.size() == before)
      throw Error("a grant is publish:client, publish:server or subscribe, not {}", in_quotes(word));
  }
}

bool AllowList::drops_a_reader_of_all(const AllowList& earlier) const {
  return std::ranges::any_of(earlier.holders_, [this](const auto& entry) {
    const Holder* now = find(entry.first);
    return entry.second.may_read_all() && (now == nullptr || !now->may_read_all());
  });
}

const AllowList::Holder* AllowList::find(std::string_view public_key) const {
  const auto found = holders_.find(public_key);
  return found != holders_.end() ? &found->second : nullptr;
}

}  // namespace hindsight::net
