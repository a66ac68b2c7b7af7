#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/log/batch_scan.hpp"
#include "storage/log/journal.hpp"
#include "storage/tree/merkle.hpp"

namespace hindsight::storage {

struct StoredSource {
  std::string name;
  SourceId id{};
};

// Look-ups in an open log, for its readers and its writer alike. Any thread may use it. Damage is thrown,
// never served.
class LogView {
 public:
  LogView(const Database& database, const Journal& journal) : database_(&database), journal_(&journal) {}

  // How many envelopes it has, and the position that the next will take.
  std::uint64_t size() const { return to_number(end()); }
  Position end() const { return journal_->end(); }
  // The position must not be past end().
  Mark mark_at(Position end) const;
  // The mark just after the batch that holds that event, or else after the source's next batch. If there is
  // neither, the mark of the log's start.
  Mark mark_after(SourceId source, Seq seq) const;
  // Whether this log once stood at that mark.
  bool has(Mark mark) const { return mark.end <= end() && mark_at(mark.end) == mark; }

  // Both are sorted by name.
  std::vector<std::string> matches() const;
  std::vector<StoredSource> sources(std::string_view match) const;
  // Those of which a batch had come by that position.
  std::vector<StoredSource> sources_through(std::string_view match, Position last) const;
  // Steps through the matches in an order of the log's own, from the first if none is given. Empty at the
  // end.
  std::optional<std::string> match_after(const std::optional<std::string>& match) const;
  // Where the source's first batch lies.
  static Position first_position(SourceId source);
  bool has_match(std::string_view match) const;
  std::optional<SourceId> find_source(std::string_view match, std::string_view source) const;
  // The highest seq stored, pruned or not.
  Seq last_seq(SourceId source) const;
  // Where its newest batch lies, as far as its last run and the journal tell. Unless that `is_certain`, a
  // late batch in an earlier run may be newer.
  struct LastPosition {
    Position position{};
    bool is_certain = false;
  };
  LastPosition last_position(SourceId source) const;
  // False if all its events were pruned.
  bool has_events(SourceId source) const;
  // The sorted names of the match's sources that were pruned from beside others that are left, or that go on
  // from where they were pruned. One that went before any of those began was of an earlier play.
  std::vector<std::string> pruned_sources(std::string_view match) const;
  // The unbroken runs of events that can be read, in order. Between them, events are lost, late or pruned.
  std::vector<SeqRange> readable_ranges(SourceId source) const;
  // Who sent its first batch, and when that arrived.
  Receipt first_receipt(SourceId source) const;
  std::string match_of(SourceId source) const;

  BatchScan batches(SourceId source, Seq from = 1) const { return {*database_, *journal_, source, from}; }
  // Throws Damage if the log has no such position. To read by position, use EnvelopeReader.
  SharedBlock block_at(Position position) const;
  // Looks up the nodes of the log's Merkle tree. Only one thread may use the result.
  merkle::NodeLookup tree() const;

  // Throws Damage unless the log has at least `durable_size` envelopes, with no hole among them.
  void check_complete(std::uint64_t durable_size) const;

  const Database& database() const { return *database_; }
  const Journal& journal() const { return *journal_; }

 private:
  const Database* database_;
  const Journal* journal_;
};

}  // namespace hindsight::storage
