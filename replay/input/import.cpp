#include "replay/input/import.hpp"

#include "base/error/error.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/log/overlap.hpp"

namespace hindsight::replay {
namespace {

void refuse_conflicts(const Match& match, const storage::LogView& log) {
  storage::BatchPreparer preparer;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    const std::optional<storage::SourceId> stored =
        log.find_source(match.name(), match.sources()[source].text());
    if (!stored) continue;
    encode_source(match, source, [&](SealedBatch batch) {
      const auto conflict =
          storage::find_overlap(log, *stored, preparer.prepare(std::move(batch.bytes))).conflict;
      if (conflict)
        throw Error("{}, so nothing was stored; --as-match gives the match another name", *conflict);
    });
  }
}

}  // namespace

void encode_source(const Match& match, std::size_t source, const BatchEncoder::Output& output) {
  BatchEncoder encoder(output);
  encoder.start(match.name(), match.sources()[source].text());
  const auto cursor = match.read(source);
  while (const Event* event = cursor->next()) {
    const EventCheck check = encoder.add(*event);
    if (!check.passed()) throw Error("cannot store event #{}: {}", event->seq, check.problem());
  }
  encoder.seal();
}

ImportCounts import_matches(const MatchSet& matches, storage::LogWriter& log) {
  for (std::size_t place = 0; place < matches.size(); ++place)
    refuse_conflicts(*matches.open(place), log.view());
  ImportCounts counts;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const std::unique_ptr<Match> match = matches.open(place);
    for (std::size_t source = 0; source < match->sources().size(); ++source) {
      encode_source(*match, source, [&](SealedBatch batch) {
        const std::uint64_t stored = log.store(std::move(batch.bytes));
        counts.stored += stored;
        counts.repeats += batch.header.events() - stored;
      });
    }
  }
  log.commit();
  return counts;
}

}  // namespace hindsight::replay
