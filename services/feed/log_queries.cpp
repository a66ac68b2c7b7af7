#include "services/feed/log_queries.hpp"

#include <algorithm>

#include "base/terminal/printable.hpp"
#include "base/text/utf8.hpp"
#include "replay/input/input_match.hpp"
#include "replay/input/log_input.hpp"
#include "schemas/events/limits.hpp"
#include "storage/payload/batch_restorer.hpp"

namespace hindsight::feed {
namespace {

constexpr std::size_t kMostAnswerBytes = std::size_t{256} << 10U;
constexpr std::size_t kSourcesPerAnswer = 512;

}  // namespace

Page LogQuery::answer() {
  // The log parts names with a byte that no text holds. A name with that byte could pass a grant for one
  // match and be looked up as another.
  if (!is_utf8(query_->match) || !is_utf8(query_->source))
    throw Refusal("the names of matches and sources are UTF-8 text");
  if (request_->verb == Verb::list_matches) return list_matches();
  if (request_->verb == Verb::list_sources) return list_sources();
  if (request_->verb == Verb::read_batches) return read_batches();
  return {.stamp = log_.mark_after(readable_source(), query_->from).hash};
}

bool LogQuery::had_events(storage::SourceId source) const {
  storage::BatchScan scan = log_.batches(source);
  const storage::StoredBatch* batch = scan.next();
  while (batch != nullptr && (batch->is_pruned || batch->position >= end_)) batch = scan.next();
  return batch != nullptr;
}

// A list goes on from the position of a batch of its last match. That match's name may not be for this key.
Page LogQuery::list_matches() const {
  if (query_->from > log_.size()) throw Refusal("a list of matches cannot go on from {}", query_->from);
  std::optional<std::string> after;
  if (query_->from != 0) {
    const storage::Position position{query_->from - 1};
    after = log_.block_at(position)->row(position).match;
  }
  const std::unique_ptr<replay::Input> input = replay::input_of(log_);
  const replay::InputOptions options{
      .selection = {.labels = query_->labels, .since = query_->since, .until = query_->until}};
  Page page{.restricted = !rights_->may_read_all()};
  for (std::size_t looked_at = 0; looked_at < kSourcesPerAnswer;) {
    after = log_.match_after(after);
    page.finished = !after;
    if (!after) break;
    std::vector<storage::StoredSource> sources = log_.sources(*after);
    looked_at += sources.size();
    page.resume = to_number(storage::LogView::first_position(sources.front().id)) + 1;
    std::erase_if(sources, [this](const auto& source) { return !had_events(source.id); });
    const auto may_read = [&](const auto& source) { return rights_->may_read(*after, source.name); };
    if (std::ranges::none_of(sources, may_read)) continue;
    ListedMatch& match = page.matches.emplace_back(ListedMatch{*after});
    if (!std::ranges::all_of(sources, may_read)) continue;
    const bool fits =
        !options.selection.needs_events() || replay::InputMatch(*after, {&input, 1}, options).is_selected();
    match.fit = fits ? Fit::selected : Fit::left_out;
  }
  return page;
}

ListedSource LogQuery::describe(const storage::StoredSource& source) const {
  ListedSource listed{source.name, log_.first_receipt(source.id).time};
  storage::BatchScan scan = log_.batches(source.id);
  while (const storage::StoredBatch* batch = scan.next()) {
    if (batch->position >= end_) continue;
    listed.last_seq = batch->seqs.last;
    if (batch->is_pruned) continue;
    if (listed.readable.empty() || listed.readable.back().last + 1 != batch->seqs.first)
      listed.readable.push_back({batch->seqs.first});
    listed.readable.back().last = batch->seqs.last;
  }
  return listed;
}

// To a key that may read none of a match, there is no such match.
Page LogQuery::list_sources() const {
  std::vector<storage::StoredSource> sources = log_.sources_through(query_->match, end_ - 1);
  bool is_partial = false;
  std::erase_if(sources, [&](const storage::StoredSource& source) {
    if (rights_->may_read(query_->match, source.name)) return false;
    is_partial = is_partial || had_events(source.id);
    return true;
  });
  if (is_partial && !sources.empty()) {
    throw Refusal(
        "this key may read only some sources of match {}, and a part of a match would be judged wrongly; "
        "choose other matches with --match, or take those sources' events with hindsight subscribe",
        in_quotes(query_->match));
  }
  Page page{.finished = true};
  std::size_t bytes = 0;
  for (const storage::StoredSource& source : sources) {
    if (source.name <= query_->after) continue;
    page.finished = bytes < kMostAnswerBytes && page.sources.size() < kSourcesPerAnswer;
    if (!page.finished) break;
    bytes +=
        source.name.size() + page.sources.emplace_back(describe(source)).readable.size() * sizeof(SeqSpan);
  }
  const auto lacks_start = [](const ListedSource& listed) {
    return listed.readable.empty() || listed.readable.front().first != 1;
  };
  if (std::ranges::none_of(page.sources, lacks_start)) return page;
  const std::vector<std::string> pruned = log_.pruned_sources(query_->match);
  for (ListedSource& listed : page.sources)
    listed.leaves_gap = std::ranges::binary_search(pruned, listed.name);
  return page;
}

storage::SourceId LogQuery::readable_source() const {
  const std::optional<storage::SourceId> source = rights_->may_read(query_->match, query_->source)
                                                      ? log_.find_source(query_->match, query_->source)
                                                      : std::nullopt;
  if (!source) {
    throw Refusal("it has no source {} in match {} that this key may read", in_quotes(query_->source),
                  in_quotes(query_->match));
  }
  return *source;
}

Page LogQuery::read_batches() {
  constexpr std::size_t kMostLookups = 65'536;
  const std::size_t most_bytes = std::min<std::size_t>(query_->bytes, kMostAnswerBytes);
  storage::BatchScan scan =
      log_.batches(readable_source(), std::clamp<Seq>(query_->from, 1, limits::kMaxSeq));
  storage::BatchRestorer restorer;
  Page page;
  for (std::size_t lookups = 0, bytes = 0; lookups < kMostLookups && bytes <= most_bytes; ++lookups) {
    const storage::StoredBatch* batch = scan.next();
    page.finished = batch == nullptr;
    if (page.finished) break;
    page.resume = batch->seqs.last + 1;
    if (batch->is_pruned || batch->position >= end_) continue;
    const Message message{
        .position = to_number(batch->position), .first_seq = batch->seqs.first, .last_seq = batch->seqs.last};
    batches_.push_back(restorer.restore(query_->match, query_->source, scan.payload()));
    bytes += encoded_size(page.messages.emplace_back(WireMessage{message, 0, batches_.back(), Cursor()}));
  }
  return page;
}

}  // namespace hindsight::feed
