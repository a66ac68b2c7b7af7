#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/json/json_writer.hpp"
#include "replay/export/export.hpp"
#include "services/viewer/bug_list.hpp"

// The JSON that the page reads, from the server or from inside a file. page/src/data/documents.ts has its
// types.
namespace hindsight::viewer {

// The page reads a match a slice at a time: this many events, in the index's order.
inline constexpr replay::Rank kSliceEvents = 512;

inline std::size_t slice_count(const replay::MatchIndex& index) {
  return (std::size_t{index.size()} + kSliceEvents - 1) / kSliceEvents;
}

// Which of a source's events are in a slice.
struct SliceRange {
  SliceRange(const replay::IndexedSource& source, std::size_t slice)
      : begin(source.count_before(static_cast<replay::Rank>(slice * kSliceEvents))),
        end(source.count_before(static_cast<replay::Rank>((slice + 1) * kSliceEvents))) {}

  std::size_t begin;
  std::size_t end;
};

// An event that the index says is there. Throws Error if it is not.
const Event& next_of(replay::SourceWalk& walk);
// These two are null if the match has no event of such a source.
const replay::IndexedSource* source_named(const replay::MatchIndex& index, std::string_view name);
const replay::Stamp* locate(const replay::MatchIndex& index, std::string_view source, Seq seq);
// Fields of an open object.
void write_verdict(JsonWriter& out, const Checked& checked);

// `instance` is as in Catalog. A file has none.
std::string matches_document(const Catalog::Listing& listing, std::string_view instance = {});
// Up to `most` bugs, each with up to as many examples.
std::string bugs_document(const BugList& list, std::size_t most);
std::string outline_document(const ListedMatch& match, const replay::MatchIndex& index);
std::string findings_document(const replay::MatchIndex& index, const Checked& checked,
                              std::span<const replay::Finding> findings);
std::string finding_document(const replay::MatchIndex& index, const replay::Finding& finding);

// The smallest trace that shows the finding, as one string.
std::string shrunk_document(const ListedMatch& match, const replay::Finding& finding);

// A slice's events, with the keys and messages that cross it.
std::string events_document(replay::MatchIndex& index, std::size_t slice);
// Each source's state before a slice, and what each event of it changed; and the inputs and states of its
// ticks.
std::string states_document(replay::MatchIndex& index, std::size_t slice);

using ActorAttribute = std::pair<std::string, std::string>;
// A stretch of time that is too long to draw event by event, in columns: how many keys each source began in
// each, how deep its rollbacks went, and how those attributes moved.
std::string digest_document(const replay::MatchIndex& index, double from, double to,
                            std::span<const ActorAttribute> attributes);
// Those that change most often, first.
std::vector<ActorAttribute> busiest_attributes(const replay::MatchIndex& index, std::size_t most);

struct Search {
  std::string text;                  // In lower case.
  std::vector<std::size_t> sources;  // Empty for all.
  replay::ExportFilter filter;       // It names no source.
};
// The next few slices, from `slice` on, that hold an event which fits. It gives up early, and says where.
std::string search_document(replay::MatchIndex& index, const Search& search, std::size_t slice);

}  // namespace hindsight::viewer
