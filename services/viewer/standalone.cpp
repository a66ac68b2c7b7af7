#include "services/viewer/standalone.hpp"

#include <zlib.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>
#include <tuple>

#include "base/error/error.hpp"
#include "services/viewer/documents.hpp"
#include "services/viewer/page.hpp"
#include "storage/audit/base64.hpp"

namespace hindsight::viewer {

namespace {

// Deflated and in Base64, so that no name from a log can be taken for markup.
std::string embedded(const std::string& id, std::string_view document) {
  uLongf size = ::compressBound(document.size());
  std::vector<Bytef> deflated(size);
  if (::compress2(deflated.data(), &size, reinterpret_cast<const Bytef*>(document.data()), document.size(),
                  6) != Z_OK)
    throw Error("out of memory while compressing the page's data");
  const std::string text = storage::to_base64({reinterpret_cast<const char*>(deflated.data()), size});
  return fmt::format("<script type=\"text/plain\" id=\"{}\">{}</script>\n", id, text);
}

// Those with the findings and their evidence first, and then ever further from them.
std::vector<std::size_t> slices_by_worth(const replay::MatchIndex& index,
                                         std::span<const replay::Finding> findings) {
  std::vector<std::size_t> order;
  std::vector<bool> taken(slice_count(index));
  const auto take = [&](std::size_t slice) {
    if (slice >= taken.size() || taken[slice]) return;
    taken[slice] = true;
    order.push_back(slice);
  };
  const auto take_around = [&](std::string_view source, Seq seq) {
    const replay::Stamp* stamp = locate(index, source, seq);
    if (stamp == nullptr) return;
    const std::size_t slice = stamp->rank / kSliceEvents;
    take(slice);
    take(stamp->rank % kSliceEvents < kSliceEvents / 2 ? slice - 1 : slice + 1);
  };
  for (const replay::Finding& finding : findings) {
    take_around(finding.source, finding.seq);
    for (const replay::Evidence& cited : finding.evidence) take_around(cited.source, cited.seq);
    for (const replay::Evidence& cited : finding.related) take_around(cited.source, cited.seq);
  }
  if (order.empty()) take(0);
  for (std::size_t next = 0; next < order.size();) {
    const std::size_t slice = order[next++];
    take(slice - 1);
    take(slice + 1);
  }
  return order;
}

// One match's part of the file.
class MatchPart {
 public:
  MatchPart(std::shared_ptr<ListedMatch> listed, std::size_t room) : match_(std::move(listed)), room_(room) {}

  // False if not even one slice fits. `shrinking_left` is how many events may yet be shrunk, over all
  // matches.
  bool fill(std::uint64_t& shrinking_left) {
    // Narrating and indexing each read the whole match, so they go side by side.
    auto narrating = std::async(std::launch::async, &OpenMatch::narrated_findings, &match_);
    match_.whole().with([&](replay::MatchIndex& index) {
      const auto& findings = narrating.get();
      if (!add(part("outline", outline_document(match_.listed(), index)) +
               part("findings", findings_document(index, *match_.listed().check(), findings)))) {
        return;
      }
      add_shrunk_traces(index, findings, shrinking_left);
      add_digest(index);
      add_slices(index, slices_by_worth(index, findings));
      left_out = index.size() - kept;
    });
    return kept != 0;
  }

  std::string markup;
  std::uint64_t kept = 0;
  std::uint64_t left_out = 0;

 private:
  std::string part(const std::string& name, std::string_view document) const {
    return embedded(fmt::format("{}-{}", match_.listed().edition(), name), document);
  }

  bool add(const std::string& more) {
    if (markup.size() + more.size() > room_) return false;
    markup += more;
    return true;
  }

  // With as many attributes as fit in a small part of the room.
  void add_digest(const replay::MatchIndex& index) {
    for (std::size_t attributes = 64; attributes != 0; attributes /= 4) {
      const std::string digest =
          part("digest", digest_document(index, 0, index.duration(), busiest_attributes(index, attributes)));
      if (digest.size() <= room_ / 8 && add(digest)) return;
    }
  }

  // Shrinking replays the match many times, in memory. The worst finding is worth that in any but a huge
  // match, each bug's example in any but a long one, and the others while the allowance lasts.
  void add_shrunk_traces(const replay::MatchIndex& index, std::span<const replay::Finding> findings,
                         std::uint64_t& shrinking_left) {
    constexpr replay::Rank kHuge = 1'000'000;
    constexpr replay::Rank kLong = 200'000;
    if (index.size() > kHuge) return;
    std::set<std::string> examples;
    for (const replay::Bug& bug : match_.listed().check()->bugs) examples.insert(bug.example.id());
    for (std::size_t place = 0; place < findings.size() && markup.size() < room_ / 4; ++place) {
      if (place != 0 && index.size() > kLong) return;
      if (!examples.contains(findings[place].id())) {
        if (shrinking_left < index.size()) continue;
        shrinking_left -= index.size();
      }
      add(part(fmt::format("shrunk-{}", place), shrunk_document(match_.listed(), findings[place])));
    }
  }

  // Going back in a match costs far more than going on. So it judges how many more will fit, and reads those
  // in the match's order.
  void add_slices(replay::MatchIndex& index, std::span<const std::size_t> by_worth) {
    constexpr std::size_t kSample = 4;
    const std::size_t before = markup.size();
    for (std::size_t done = 0; done < by_worth.size();) {
      const std::size_t likely =
          done == 0 ? kSample : 1 + (room_ - markup.size()) * done / (markup.size() - before);
      const auto batch = by_worth.subspan(done, std::min(likely, by_worth.size() - done));
      std::map<std::size_t, std::string> parts;
      for (const std::size_t slice : batch) parts[slice];
      for (auto& [slice, text] : parts) {
        text = part(fmt::format("events-{}", slice), events_document(index, slice)) +
               part(fmt::format("states-{}", slice), states_document(index, slice));
      }
      for (const std::size_t slice : batch) {
        if (!add(parts[slice])) return;
        kept += std::min<std::uint64_t>(kSliceEvents, index.size() - slice * kSliceEvents);
        ++done;
      }
    }
  }

  OpenMatch match_;
  std::size_t room_;
};

void check_every_match(const Catalog::Listing& listing) {
  for (const auto& match : listing.matches) {
    if (const auto checked = match->check(); !checked->problem.empty()) throw Error(checked->problem);
  }
}

// Each bug's best example comes before any other match, so that a small file shows as many bugs as it can.
void put_worst_first(Catalog::Listing& listing, const BugList& list) {
  std::map<std::string_view, std::size_t> examples;
  for (const replay::Bug& bug : list.bugs) examples.try_emplace(bug.example.match, examples.size());
  std::ranges::sort(listing.matches, {}, [&](const auto& match) {
    const replay::MatchSummary& summary = match->last_checked()->summary;
    const auto example = examples.find(match->name());
    return std::tuple(example != examples.end() ? example->second : examples.size(), summary.errors == 0,
                      summary.warnings == 0, std::string_view(match->name()));
  });
}

// With as many bugs and examples as fit in the room.
std::string embedded_bugs(const BugList& list, std::size_t room) {
  for (std::size_t most = kMostBugsListed;; most /= 2) {
    std::string markup = embedded("bugs", bugs_document(list, most));
    if (markup.size() <= room || most == 0) return markup;
  }
}

}  // namespace

Standalone make_standalone(const Catalog& catalog, std::size_t max_bytes) {
  constexpr std::size_t kLeastShare = 1'000'000;
  constexpr std::size_t kRoomToList = 2048;  // For one match's entry, however its name is escaped.
  Catalog::Listing all = catalog.listing();
  if (all.matches.empty()) throw Error("the input holds no events");
  check_every_match(all);
  const BugList bugs = list_bugs(all);
  put_worst_first(all, bugs);

  Standalone file;
  Catalog::Listing kept;
  std::string data = embedded_bugs(bugs, max_bytes / 16);
  std::uint64_t shrinking_left = 300'000;
  const std::size_t page = page_html().size();
  for (const auto& match : all.matches) {
    const std::size_t used = page + data.size() + (kept.matches.size() + 2) * kRoomToList;
    const std::size_t room = max_bytes - std::min(max_bytes, used);
    const std::size_t share = std::max(kLeastShare, room / (all.matches.size() - kept.matches.size()));
    MatchPart part(match, std::min(room, share));
    if (!part.fill(shrinking_left)) break;
    data += part.markup;
    kept.matches.push_back(match);
    file.events += part.kept;
    file.events_left_out += part.left_out;
  }
  if (kept.matches.empty()) throw Error("not even the start of a match fits in {} bytes", max_bytes);
  file.matches = kept.matches.size();
  file.matches_left_out = all.matches.size() - file.matches;
  if (file.matches_left_out != 0) {
    kept.problem = fmt::format("To stay small, this file keeps the worst {} of {} matches.", file.matches,
                               all.matches.size());
  }
  file.html = page_html(embedded("matches", matches_document(kept)) + data);
  return file;
}

}  // namespace hindsight::viewer
