#include "replay/verify/verify.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include "replay/narrate/narrate.hpp"

namespace hindsight::replay {

namespace {

// One source on its way into the verifier.
class Feeder {
 public:
  Feeder(const Match& match, std::size_t source, MatchVerifier& verifier)
      : verifier_(&verifier),
        id_(verifier.add_source(match.sources()[source])),
        cursor_(match.read(source)) {}

  bool done() const { return cursor_ == nullptr; }
  bool is_client() const { return verifier_->status(id_).is_client(); }
  bool is_ahead() const { return verifier_->is_ahead(id_); }

  void feed(std::size_t events) {
    for (; events != 0 && !done(); --events) {
      if (const Event* event = cursor_->next()) {
        verifier_->feed(id_, *event);
      } else {
        verifier_->close(id_);
        cursor_.reset();
      }
    }
  }

 private:
  MatchVerifier* verifier_;
  MatchVerifier::Place id_;
  std::unique_ptr<EventCursor> cursor_;
};

// Runs job(0) to job(count - 1). If any throw, it throws what the first of them did, as one thread would
// have.
void run_in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t place = next++; place < count; place = next++) {
      try {
        job(place);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (place < first_failed) failure = std::current_exception();
        first_failed = std::min(first_failed, place);
      }
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(threads, count)) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::vector<SourceSummary> verify_match(const Match& match, const VerifyOptions& options,
                                        std::function<void(Finding)> on_finding) {
  constexpr std::size_t kTurn = 1024;
  MatchVerifier verifier(std::string(match.name()), options, std::move(on_finding));
  std::vector<Feeder> feeders;
  feeders.reserve(match.sources().size());
  for (std::size_t source = 0; source < match.sources().size(); ++source)
    feeders.emplace_back(match, source, verifier);
  verifier.seal();
  for (Feeder& feeder : feeders) feeder.feed(1);  // The first event says which side it is.

  while (!feeders.empty()) {
    const bool servers_left = !std::all_of(feeders.begin(), feeders.end(), std::mem_fn(&Feeder::is_client));
    bool clients_moved = false;
    for (Feeder& feeder : feeders) {
      if (!feeder.is_client() || (servers_left && feeder.is_ahead())) continue;
      feeder.feed(kTurn);
      clients_moved = true;
    }
    // The servers go only when every client is ahead of them.
    for (Feeder& feeder : feeders) {
      if (!clients_moved && !feeder.is_client()) feeder.feed(kTurn);
    }
    std::erase_if(feeders, std::mem_fn(&Feeder::done));
  }
  return verifier.finish();
}

VerifyReport verify(const MatchSet& matches, const VerifyOptions& options, const ReportLimits& limits) {
  VerifyReport report;
  report.matches.resize(matches.size());
  FindingTally all(limits.max_findings);
  std::mutex mutex;
  run_in_parallel(report.matches.size(), limits.threads, [&](std::size_t place) {
    const auto match = matches.open(place);
    FindingTally own(limits.max_findings);
    auto sources = verify_match(*match, options, [&](Finding finding) { own.add(std::move(finding)); });
    report.matches[place] = {std::string(match->name()), std::move(sources), own.errors(), own.warnings()};
    const std::lock_guard lock(mutex);
    all.add(std::move(own));
  });
  report.disabled = options.disabled;
  report.counts = all.by_rule();
  report.findings = all.take();

  std::vector<std::span<Finding>> by_match;
  for (const MatchSummary& match : report.matches) {
    const auto [first, last] = std::ranges::equal_range(report.findings, match.name, {}, &Finding::match);
    by_match.emplace_back(first, last);
  }
  run_in_parallel(by_match.size(), limits.threads, [&](std::size_t place) {
    if (!by_match[place].empty()) narrate(*matches.open(place), by_match[place]);
  });
  return report;
}

}  // namespace hindsight::replay
