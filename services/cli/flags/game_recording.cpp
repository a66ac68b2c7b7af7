#include "services/cli/flags/game_recording.hpp"

#include <chrono>

#include "base/error/error.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void GameRecording::add_to(Command& command) {
  command.option("--record", &options_.endpoints, "ENDPOINT",
                 "The recorder. Repeat it to fail over among gateways");
  add_credential_flags(command, options_);
}

void GameRecording::connect() {
  if (options_.endpoints.empty()) return;
  options_.on_problem = std::bind_front(&GameRecording::warn, this);
  std::string error;
  publisher_ = Publisher::create(options_, &error);
  if (!publisher_) throw Error(error);
  warn_of(publisher_.get());
}

void GameRecording::warn_of(const Publisher* publisher) {
  const std::scoped_lock lock(mutex_);
  warned_of_ = publisher;
}

// A recorder that was never reached may just be starting late. If not, finish() says so, once.
void GameRecording::warn(std::string_view problem) {
  const std::scoped_lock lock(mutex_);
  if (warned_of_ != nullptr && warned_of_->stats().acknowledged_batches != 0) print_warning(problem);
}

void GameRecording::start(SourceOptions options) {
  options.profile = Profile::strict;
  if (publisher_) source_ = publisher_->open_source(options);
  name_ = source_ ? source_->name() : options.name;
}

void GameRecording::finish() {
  if (!source_) return;
  source_->stop(stop_requested() ? "signal" : "");
  // Long enough for a recorder to restart, unless there never was one, or someone is waiting for us to go.
  const bool patient = publisher_->stats().acknowledged_batches != 0 && !stop_requested();
  const FlushResult flushed = publisher_->flush(std::chrono::seconds(patient ? 10 : 3));
  if (!flushed) throw Error("the match was not recorded in full: {}", flushed.problem);
  const std::uint64_t dropped = publisher_->stats().dropped_events;
  if (dropped != 0) throw Error("the match was not recorded in full: {} events were dropped", dropped);
}

}  // namespace hindsight::cli
