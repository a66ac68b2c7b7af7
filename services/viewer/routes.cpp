#include "services/viewer/routes.hpp"

#include <array>
#include <charconv>

#include "base/terminal/printable.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

std::string text_of(const Query& query, std::string_view name) {
  const auto found = query.find(name);
  return found != query.end() ? found->second : "";
}

std::vector<std::string> texts_of(const Query& query, std::string_view name) {
  std::vector<std::string> texts;
  for (auto [each, end] = query.equal_range(name); each != end; ++each) {
    if (!each->second.empty()) texts.push_back(each->second);
  }
  return texts;
}

std::uint64_t whole_number(std::string_view name, const std::string& text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Refusal(400, fmt::format("{} must be a whole number, not {}", name, in_quotes(text)));
  return number;
}

std::optional<std::uint64_t> optional_number(const Query& query, std::string_view name) {
  return query.contains(name) ? std::optional(whole_number(name, text_of(query, name))) : std::nullopt;
}

std::uint64_t number_below(const Query& query, std::string_view name, std::uint64_t limit) {
  const auto number = optional_number(query, name);
  if (!number || *number >= limit)
    throw Refusal(400, fmt::format("{} must be a number below {}", name, limit));
  return *number;
}

// Ranks and slices mean something only in the index that the page has the outline of.
LazyIndex& index_for(OpenMatch& match, const Query& query) {
  return query.contains("opening") ? match.opening() : match.whole();
}

std::string answer_outline(OpenMatch& match, const Query& query) {
  LazyIndex& chosen = query.contains("soonest") ? match.soonest() : match.whole();
  return chosen.with([&](auto& index) { return outline_document(match.listed(), index); });
}

std::string answer_findings(OpenMatch& match, const Query& query) {
  const auto checked = match.listed().check();
  const auto& findings = query.contains("narrated") ? match.narrated_findings() : checked->findings;
  return match.whole().with([&](auto& index) { return findings_document(index, *checked, findings); });
}

std::string answer_finding(OpenMatch& match, const Query& query) {
  const auto finding = match.finding(text_of(query, "id"));
  return finding ? match.whole().with([&](auto& index) { return finding_document(index, *finding); })
                 : "null";
}

template <std::string (&kDocument)(replay::MatchIndex&, std::size_t)>
std::string answer_slice(OpenMatch& match, const Query& query) {
  return index_for(match, query).with([&](auto& index) {
    return kDocument(index, number_below(query, "slice", slice_count(index)));
  });
}

std::string answer_digest(OpenMatch& match, const Query& query) {
  const auto seconds = [&](std::string_view name) {
    return static_cast<double>(optional_number(query, name).value_or(0)) / 1e3;
  };
  const std::array attributes = {ActorAttribute(text_of(query, "actor"), text_of(query, "attribute"))};
  return index_for(match, query).with([&](auto& index) {
    return digest_document(index, seconds("from_ms"), seconds("to_ms"), attributes);
  });
}

std::string answer_search(OpenMatch& match, const Query& query) {
  Search search{.text = text_of(query, "text"),
                .sources = {},
                .filter = {.types = texts_of(query, "type"),
                           .actors = texts_of(query, "actor"),
                           .abilities = texts_of(query, "ability")}};
  for (const std::string& source : texts_of(query, "source"))
    search.sources.push_back(whole_number("source", source));
  for (const std::string& text : texts_of(query, "key")) {
    const std::uint64_t key = whole_number("key", text);
    if (key == 0 || key > replay::kLap)
      throw Refusal(400, fmt::format("a key runs from 1 to {}", replay::kLap));
    search.filter.keys.push_back(static_cast<replay::Key>(key));
  }
  return index_for(match, query).with([&](auto& index) {
    return search_document(index, search, number_below(query, "slice", slice_count(index)));
  });
}

std::string answer_rank(OpenMatch& match, const Query& query) {
  return index_for(match, query).with([&](auto& index) {
    const auto* stamp = locate(index, text_of(query, "source"), optional_number(query, "seq").value_or(1));
    return stamp != nullptr ? std::to_string(stamp->rank) : "null";
  });
}

std::string answer_shrunk(OpenMatch& match, const Query& query) {
  if (query.contains("id")) {
    const auto finding = match.finding(text_of(query, "id"));
    if (!finding) throw Refusal(404, "the match has no such finding");
    return shrunk_document(match.listed(), *finding);
  }
  const auto checked = match.listed().check();
  const replay::Finding& finding =
      checked->findings[number_below(query, "finding", checked->findings.size())];
  return shrunk_document(match.listed(), finding);
}

}  // namespace

std::string answer(Catalog& catalog, std::string_view route, const Query& query) {
  static const std::map<std::string_view, std::string (*)(OpenMatch&, const Query&)> kOfAMatch = {
      {"outline", answer_outline},
      {"findings", answer_findings},
      {"finding", answer_finding},
      {"events", answer_slice<events_document>},
      {"states", answer_slice<states_document>},
      {"digest", answer_digest},
      {"search", answer_search},
      {"rank", answer_rank},
      {"shrunk", answer_shrunk}};
  if (route == "matches") return matches_document(catalog.listing(), catalog.instance());
  if (route == "bugs") return bugs_document(list_bugs(catalog.listing()), kMostBugsListed);
  const auto found = kOfAMatch.find(route);
  if (found == kOfAMatch.end()) throw Refusal(404, "there is no such route");

  const std::string name = text_of(query, "match");
  const auto edition = optional_number(query, "edition");
  if (const auto match = catalog.open(name, edition)) return found->second(*match, query);
  if (edition) throw Refusal(410, "the match has changed since it was opened");
  throw Refusal(404, fmt::format("there is no match {}", in_quotes(name)));
}

}  // namespace hindsight::viewer
