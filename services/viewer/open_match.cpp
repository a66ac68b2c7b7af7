#include "services/viewer/open_match.hpp"

#include <algorithm>
#include <numeric>

#include "replay/narrate/narrate.hpp"

namespace hindsight::viewer {

namespace {

// Events, of all sources together. So many are indexed in a tenth of a second or so.
constexpr std::size_t kQuickToIndex = 150'000;

std::size_t opening_limit(const ListedMatch& match) {
  constexpr std::size_t kLeast = 1024;
  return std::max(kLeast, kQuickToIndex / std::max<std::size_t>(1, match.last_seqs().size()));
}

}  // namespace

OpenMatch::OpenMatch(std::shared_ptr<ListedMatch> listed)
    : listed_(std::move(listed)),
      whole_(*listed_, replay::MatchIndex::kEveryEvent),
      opening_(*listed_, opening_limit(*listed_)) {}

LazyIndex& OpenMatch::soonest() {
  const auto seqs = listed_->last_seqs();
  const bool is_long = std::accumulate(seqs.begin(), seqs.end(), Seq{0}) > 2 * kQuickToIndex;
  return is_long && !whole_.is_built() ? opening_ : whole_;
}

const std::vector<replay::Finding>& OpenMatch::narrated_findings() {
  const std::lock_guard lock(narrating_);
  if (!narrated_) {
    std::vector<replay::Finding> findings = listed_->check()->findings;
    if (!findings.empty()) replay::narrate(*listed_->read(), findings);
    narrated_ = std::move(findings);
  }
  return *narrated_;
}

std::optional<replay::Finding> OpenMatch::finding(std::string_view id) {
  const auto checked = listed_->check();
  const auto match = listed_->read();
  std::optional<replay::Finding> found;
  if (const auto kept = std::ranges::find(checked->findings, id, &replay::Finding::id);
      kept != checked->findings.end()) {
    found = *kept;
  } else if (checked->summary.errors + checked->summary.warnings > checked->findings.size()) {
    found = search_for_finding(*match, listed_->rules(), id);
  }
  if (found) replay::narrate(*match, std::span(&*found, 1));
  return found;
}

}  // namespace hindsight::viewer
