#include "services/viewer/standalone.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "schemas/error.hpp"
#include "services/viewer/documents.hpp"
#include "services/viewer/page.hpp"

namespace hindsight::viewer {

namespace {

// Deflated and in Base64, so that no name from a log can be taken for markup.
std::string embedded(const std::string& id, std::string_view document) {
  uLongf size = ::compressBound(document.size());
  std::vector<Bytef> deflated(size);
  if (::compress2(deflated.data(), &size, reinterpret_cast<const Bytef*>(document.data()), document.size(),
                  6) != Z_OK)
    throw Error("out of memory while compressing the page's data");
  std::string text((size + 2) / 3 * 4 + 1, '\0');
  text.resize(::EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), deflated.data(),
                                static_cast<int>(size)));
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

  // False if not even one slice fits.
  bool fill() {
    const auto& findings = match_.narrated_findings();
    match_.with_index([&](replay::MatchIndex& index) {
      if (!add(part("outline", outline_document(match_.listed(), index)) +
               part("findings", findings_document(index, *match_.listed().check(), findings)))) {
        return;
      }
      add_shrunk_traces(index, findings);
      for (const std::size_t slice : slices_by_worth(index, findings)) {
        if (!add(part(fmt::format("events-{}", slice), events_document(index, slice)) +
                 part(fmt::format("states-{}", slice), states_document(index, slice)))) {
          break;
        }
        kept += std::min<std::uint64_t>(kSliceEvents, index.size() - slice * kSliceEvents);
      }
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

  // Shrinking replays the match many times, so only the first finding of each rule gets it.
  void add_shrunk_traces(const replay::MatchIndex& index, std::span<const replay::Finding> findings) {
    constexpr replay::Rank kMostEvents = 200'000;
    if (index.size() > kMostEvents) return;
    std::set<std::string_view> rules;
    for (std::size_t place = 0; place < findings.size() && markup.size() < room_ / 4; ++place) {
      if (rules.insert(findings[place].rule->name).second)
        add(part(fmt::format("shrunk-{}", place), shrunk_document(match_.listed(), findings[place])));
    }
  }

  OpenMatch match_;
  std::size_t room_;
};

Catalog::Listing worst_first(Catalog::Listing listing) {
  for (const auto& match : listing.matches) {
    if (const auto checked = match->check(); !checked->problem.empty()) throw Error(checked->problem);
  }
  std::ranges::sort(listing.matches, {}, [](const auto& match) {
    const replay::MatchSummary& summary = match->last_checked()->summary;
    return std::tuple(summary.errors == 0, summary.warnings == 0, std::string_view(match->name()));
  });
  return listing;
}

}  // namespace

Standalone make_standalone(const Catalog& catalog, std::size_t max_bytes) {
  constexpr std::size_t kLeastShare = 1'000'000;
  constexpr std::size_t kRoomToList = 2048;  // For one match's entry, however its name is escaped.
  const Catalog::Listing all = worst_first(catalog.listing());
  if (all.matches.empty()) throw Error("the input holds no events");

  Standalone file;
  Catalog::Listing kept;
  std::string data;
  const std::size_t page = page_html().size();
  for (const auto& match : all.matches) {
    const std::size_t used = page + data.size() + (kept.matches.size() + 2) * kRoomToList;
    const std::size_t room = max_bytes - std::min(max_bytes, used);
    const std::size_t share = std::max(kLeastShare, room / (all.matches.size() - kept.matches.size()));
    MatchPart part(match, std::min(room, share));
    if (!part.fill()) break;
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
