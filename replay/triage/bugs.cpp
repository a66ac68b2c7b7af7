#include "replay/triage/bugs.hpp"

#include <algorithm>

#include "base/text/natural_order.hpp"
#include "replay/match/wall_time.hpp"

namespace hindsight::replay {
namespace {

bool is_earlier(const Sighting& a, const Sighting& b) {
  if (a.time != b.time) return a.time < b.time;
  if (a.match != b.match) return comes_naturally_before(a.match, b.match);
  return std::tie(a.source, a.labels) < std::tie(b.source, b.labels);
}

// A sighting that has a time says more than one that has none, so it wins at both ends.
void widen(Bug& bug, const Sighting& first, const Sighting& last) {
  if (bug.count == 0 || (first.time && !bug.first.time)) {
    bug.first = first;
    bug.last = last;
  } else if (first.time || !bug.first.time) {
    if (is_earlier(first, bug.first)) bug.first = first;
    if (is_earlier(bug.last, last)) bug.last = last;
  }
}

}  // namespace

void Variety::add(std::string_view name, const std::string& text) {
  std::set<std::string>& values = values_[name];
  values.insert(text);
  if (values.size() > kKept) values.erase(std::prev(values.end()));
}

void Variety::add(const Variety& other) {
  for (const auto& [name, values] : other.values_) {
    for (const std::string& text : values) add(name, text);
  }
}

void MatchBugs::add(Finding finding) {
  Findings& found = by_bug_[finding.fingerprint()];
  for (const Detail& detail : finding.details) {
    if (!detail.identifies) found.variety.add(detail.name, detail.text);
  }
  for (const std::string& field : finding.fields) found.variety.add("fields", field);
  found.repeats += finding.repeats;
  Occurrences& seen = found.occurrences[{finding.source, finding.subject.owner}];
  if (seen.count++ == 0) seen.first = seen.last = finding.seconds;
  seen.first = std::min(seen.first, finding.seconds);
  seen.last = std::max(seen.last, finding.seconds);

  const auto rank = [](const Finding& each) { return std::tuple(each.severity, each.seconds); };
  const Finding& best = found.example;
  if (best.rule == nullptr || rank(finding) < rank(best) ||
      (rank(finding) == rank(best) && comes_before(finding, best)))
    found.example = std::move(finding);
}

std::optional<WallTime> start_of(const Match& match, const SourceSummary& source) {
  if (source.is_pruned) return std::nullopt;
  const std::span<const Name> sources = match.sources();
  const auto place = std::ranges::lower_bound(sources, std::string_view(source.name), {}, &Name::text);
  return start_time(match, static_cast<std::size_t>(place - sources.begin()), source.wall_time);
}

void BugTally::add(const Match& match, const MatchSummary& summary, const MatchBugs& found) {
  if (found.by_bug().empty()) return;
  const MatchLabels labels(summary);
  std::uint64_t events = 0;
  bool lacks_some = summary.absent_side().has_value();
  for (const SourceSummary& source : summary.sources) {
    events += source.events;
    lacks_some |= !source.shortfall.empty();
  }
  std::map<std::string_view, std::optional<WallTime>> starts;
  for (const auto& [fingerprint, own] : found.by_bug()) {
    TalliedBug& tallied = bugs_[fingerprint];
    Bug& bug = tallied.bug;
    if (ExampleRank rank(own.example.severity, lacks_some, events, summary.name);
        bug.matches++ == 0 || rank < tallied.rank) {
      tallied.rank = std::move(rank);
      bug.fingerprint = fingerprint;
      bug.example = own.example;
    }
    bug.variety.add(own.variety);
    bug.repeats += own.repeats;
    for (const auto& [who, seen] : own.occurrences) {
      const std::string& source = who.first;
      const auto [start, is_new] = starts.try_emplace(source);
      if (is_new) start->second = start_of(match, *labels.find(source));
      Sighting first{start->second, summary.name, source, labels.all_of(source)};
      Sighting last = first;
      // A simulation or an import stores a match in less time than it took to play.
      if (labels.find(source)->wall_time) {
        *first.time += bounded_duration(seen.first);
        *last.time += bounded_duration(seen.last);
      }
      widen(bug, first, last);
      bug.count += seen.count;
      if (const std::string_view client = labels.client_of(source, who.second); !client.empty())
        tallied.players.emplace(labels.player(client));
    }
  }
}

std::vector<Bug> BugTally::take() {
  std::vector<Bug> bugs;
  for (auto& [fingerprint, tallied] : std::exchange(bugs_, {})) {
    tallied.bug.players = tallied.players.size();
    bugs.push_back(std::move(tallied.bug));
  }
  std::ranges::sort(bugs, [](const Bug& a, const Bug& b) {
    return std::tie(a.example.severity, b.matches, b.count, a.example.rule->name, a.fingerprint) <
           std::tie(b.example.severity, a.matches, a.count, b.example.rule->name, b.fingerprint);
  });
  return bugs;
}

}  // namespace hindsight::replay
