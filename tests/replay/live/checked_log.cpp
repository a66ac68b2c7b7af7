#include "tests/replay/live/checked_log.hpp"

#include <gtest/gtest.h>

#include "replay/input/recording.hpp"
#include "replay/match/counted.hpp"
#include "replay/verify/verify.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::test {
namespace {

std::string label_of(const replay::Finding& finding) {
  return fmt::format("{} {} {} {}", finding.rule->name, finding.match, finding.source, finding.id());
}

}  // namespace

CheckedLog::CheckedLog(std::size_t tail_bytes, replay::VerifyOptions rules)
    : rules_(std::move(rules)),
      tail_(tail_bytes),
      writer_(path_, {.repack_bytes = 100'000, .on_append = std::bind_front(&storage::Tail::append, &tail_)}),
      bytes_before_(replay::counted_bytes) {
  restart();
}

void CheckedLog::append(std::span<const SealedBatch> batches) {
  for (const SealedBatch& batch : batches)
    EXPECT_FALSE(writer_.append(preparer_.prepare(batch.bytes), {.time = now_}).conflict);
}

void CheckedLog::prune(const std::string& match) { test::prune_match(writer_, match, now_); }

void CheckedLog::commit() {
  writer_.commit();
  tail_.mark_durable(writer_.tree().size());
}

void CheckedLog::check(std::chrono::milliseconds later) {
  commit();
  now_ += later;
  while (verifier_->work(now_)) note_memory();
  note_memory();
}

void CheckedLog::restart() {
  commit();
  verifier_.reset();
  history_.emplace(path_, tail_);
  const replay::LiveListener listener{
      [this](const replay::Finding& finding) {
        told.insert(label_of(finding));
        ++tellings;
      },
      [this](std::string_view /*match*/, std::string_view source, Seq /*last*/) {
        let_go.emplace_back(source);
      },
      [this](const replay::LiveProblem& problem) {
        (problem.text.find("was pruned") == std::string::npos ? problems : pruned_unchecked)
            .push_back(problem.text);
      },
      [this](const auto&...) { note_memory(); },
      [this](const replay::LiveVerdict& verdict) { ++verdicts[std::string(verdict.word)]; }};
  verifier_.emplace(*history_, replay::LiveOptions{.rules = rules_, .threads = 1}, listener, now_, saved_);
}

void CheckedLog::note_memory() {
  peak_mebibytes =
      std::max(peak_mebibytes, static_cast<double>(replay::counted_bytes - bytes_before_) / (1U << 20U));
}

Told CheckedLog::offline() {
  commit();
  Told found;
  const replay::Recording recording({&path_, 1});
  for (std::size_t place = 0; place < recording.size(); ++place) {
    replay::verify_match(*recording.open(place), rules_,
                         [&](const replay::Finding& finding) { found.insert(label_of(finding)); });
  }
  return found;
}

}  // namespace hindsight::test
