#include "replay/check/source_stream.hpp"

#include <algorithm>
#include <cassert>

#include "schemas/events/event_writer.hpp"

namespace hindsight::replay {

bool Traits::set(std::string_view name) {
  for (const auto& [known, trait] : {std::pair<std::string_view, bool*>("cumulative_acks", &cumulative_acks),
                                     {"acks_answer", &acks_answer},
                                     {"newest_override_wins", &newest_override_wins},
                                     {"interleaved_replay", &interleaved_replay},
                                     {"rewinds", &rewinds},
                                     {"own_mutators", &own_mutators},
                                     {"lossy_inputs", &lossy_inputs},
                                     {"tolerates_error", &tolerates_error}}) {
    if (name == known) return *trait = true;
  }
  return false;
}

std::string SourceStatus::shortfall() const {
  if (whole()) return {};
  if (!past_limit.empty()) return "is past a limit of replay " + past_limit;
  if (seq == 0) return "has no events";
  if (!started) return "has no source_started";
  if (last_gap != 0) return "has a gap in seq";
  return partial ? "is partial" : "has no source_stopped";
}

SourceStream::SourceStream(std::optional<Profile> profile) : profile_is_forced_(profile.has_value()) {
  if (profile) take_profile(*profile);
}

StreamStep SourceStream::advance(const Event& event) {
  assert(event.seq > status_.seq);
  StreamStep step{status_.seq, status_.frame, status_.time};
  const auto* started = std::get_if<event::SourceStarted>(&event.body);
  const bool stops = std::holds_alternative<event::SourceStopped>(event.body);
  const bool later_frame = step.last != 0 && event.frame > step.last_frame;
  const bool later_time = step.last != 0 && event.time > step.last_time;
  status_.seq = event.seq;
  status_.frame = event.frame;
  status_.time = event.time;
  status_.has_frames |= later_frame;
  status_.has_clock |= later_time;

  if (event.seq != step.last + 1) {
    status_.partial = step.gap = true;
    status_.last_gap = event.seq;
  } else if (step.last == 0 || status_.stopped) {
    // Whatever follows a stop is as good as a source with no start.
    status_.partial = status_.stopped || started == nullptr;
  } else {
    step.frame_ended = later_frame || stops;
    step.time_passed = step.frame_ended || (later_time && !status_.has_frames);
  }
  step.changes_standing = step.gap || stops || started != nullptr || status_.stopped || step.last == 0;
  status_.stopped = stops;

  if (started != nullptr && !status_.started) start(*started);
  // A profile that was named or forced is either strict already, or Unreal's.
  if (std::holds_alternative<event::RuntimeStarted>(event.body) && !status_.is_unreal)
    take_profile(Profile::strict);
  if (!status_.role) {
    status_.role = writer_of(event.body);
    step.changes_standing |= status_.role.has_value();
  }
  return step;
}

void SourceStream::start(const event::SourceStarted& started) {
  status_.started = true;
  status_.role = started.role;
  if (started.profile && !profile_is_forced_) take_profile(*started.profile);
  status_.partial |= started.partial;
  status_.covers_verdicts =
      std::ranges::find(started.covers, "verdicts", &Name::text) != started.covers.end();
  for (const Name trait : started.traits) status_.traits.set(trait.text());
}

void SourceStream::take_profile(Profile profile) {
  status_.profile = profile;
  status_.is_unreal = profile != Profile::strict;
}

void SourceStream::give_up(const PastLimit& limit) {
  status_.past_limit_at = status_.seq;
  status_.past_limit = fmt::format("at #{}: {}", status_.seq, limit.what());
  status_.partial = true;
  status_.covers_verdicts = false;
}

}  // namespace hindsight::replay
