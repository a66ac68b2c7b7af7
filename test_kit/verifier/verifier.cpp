#include <utility>

#include <hindsight/test_kit/verifier.hpp>

#include "base/error/error.hpp"
#include "test_kit/verifier/judge.hpp"
#include "test_kit/verifier/recording.hpp"

namespace hindsight::test_kit {

struct Verifier::State {
  State(Checks checks, std::string_view match) : judge(std::move(checks)), recording(match) {}

  Judge judge;
  Recording recording;
  bool finished = false;
};

Verifier::Verifier(Checks checks, std::string_view match)
    : state_(std::make_unique<State>(std::move(checks), match)) {}

Verifier::~Verifier() = default;

EventSink& Verifier::add_source(const SourceOptions& options) {
  if (state_->finished) throw Error("Verifier::add_source was called after finish");
  return state_->recording.add_source(options);
}

Report Verifier::finish() {
  if (std::exchange(state_->finished, true)) throw Error("Verifier::finish was called twice");
  state_->recording.stop_sources();
  Report report = state_->judge.judge(state_->recording);
  const std::vector<std::string> refusals = state_->recording.refusals();
  report.problems.insert(report.problems.begin(), refusals.begin(), refusals.end());
  if (!report) report.trace = trace();
  return report;
}

std::string Verifier::trace() const { return state_->recording.trace(); }

}  // namespace hindsight::test_kit
