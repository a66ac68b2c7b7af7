#include "replay/keys/model/source_model.hpp"

#include <algorithm>
#include <type_traits>
#include <variant>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::replay {

namespace {

fact::Observer& nobody() {
  static fact::Observer observer;
  return observer;
}

template <class Body, class... Types>
constexpr bool kIsOneOf = (std::is_same_v<Body, Types> || ...);

// The side that must have written an event, if only one could have.
template <class Body>
std::optional<Role> writer_of(const Body& body) {
  if constexpr (kIsOneOf<Body, event::KeyCaughtUp, event::KeySwept, event::ActivationRequested,
                         event::ActivationConfirmed, event::ActivationRejected, event::ActionPredicted,
                         event::ActionEnded, event::DataSent>) {
    return Role::client;
  } else if constexpr (requires { body.origin; }) {
    return body.origin == Origin::authority ? Role::server : Role::client;
  } else if constexpr (requires { body.client; }) {
    if (body.client) return Role::server;
    return std::is_same_v<Body, event::WindowOpened> ? std::optional(Role::client) : std::nullopt;
  } else {
    return std::nullopt;
  }
}

}  // namespace

SourceModel::SourceModel(Name name, std::optional<Profile> profile, fact::Observer& observer)
    : name_(name), forced_profile_(profile), observer_(&observer), keys_(observer) {
  status_.profile = profile.value_or(status_.profile);
}

SourceModel::SourceModel(Name name) : SourceModel(name, std::nullopt, nobody()) {}

void SourceModel::apply(const Event& event) {
  now_ = &event;
  subject_ = {};
  advance(event);
  if (!status_.role) infer_role(event.body);
  try {
    std::visit([this](const auto& body) { on(body); }, event.body);
  } catch (const Error& error) {
    throw Error("source {}, seq {}: {}", in_quotes(name_.text()), event.seq, error.what());
  }
}

void SourceModel::advance(const Event& event) {
  const fact::FrameEnded previous{status_.frame, status_.seq, status_.time};
  status_.seq = event.seq;
  status_.frame = event.frame;
  status_.time = event.time;

  if (event.seq != previous.last + 1) {
    status_.partial = true;
    status_.stopped = false;
    status_.last_gap = event.seq;
    keys_.forget_all();
    observer_->on(fact::Gap{previous.last});
  } else if (previous.last == 0 || status_.stopped) {
    // Whatever follows a stop is as good as a source with no start.
    status_.partial = status_.stopped || !std::holds_alternative<event::SourceStarted>(event.body);
    status_.stopped = false;
  } else if (event.frame > previous.frame || std::holds_alternative<event::SourceStopped>(event.body)) {
    observer_->on(previous);
  }
}

void SourceModel::infer_role(const EventBody& body) {
  status_.role = std::visit([](const auto& each) { return writer_of(each); }, body);
}

void SourceModel::on(const event::SourceStarted& started) {
  if (std::exchange(status_.started, true)) return;
  status_.role = started.role;
  status_.profile = forced_profile_.value_or(started.profile.value_or(status_.profile));
  status_.partial |= started.partial;
  status_.covers_verdicts = std::any_of(started.covers.begin(), started.covers.end(),
                                        [](Name what) { return what.text() == "verdicts"; });
}

}  // namespace hindsight::replay
