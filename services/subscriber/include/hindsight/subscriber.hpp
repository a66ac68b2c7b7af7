#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/credentials.hpp>
#include <hindsight/events.hpp>

namespace hindsight {

struct SubscriberOptions {
  std::string endpoint = "tcp://127.0.0.1:7447";
  Credentials credentials{};
  // The recorder remembers what was acknowledged under a name, and starts from there in place of `from`.
  std::string name{};
  // A position in the log. With none, only what is recorded from now on is sent.
  std::optional<std::uint64_t> from = 0;
  // Otherwise it finishes where the log ended when it began.
  bool follow = true;

  bool events = true;
  bool findings = false;
  // An empty list lets all through. "alice" also means alice~3f9c1e07b2d4a865.
  std::vector<std::string> matches{};
  std::vector<std::string> sources{};

  // How long the recorder may be away at the start or, without `follow`, at any time.
  std::chrono::milliseconds patience{10'000};
  // Hears that the recorder has gone away, once each time.
  std::function<void(std::string_view problem)> on_problem{};

  // In place of a name. The members of a group share the matches, and each match goes to one of them at a
  // time, in order. They must all `follow`, and ask for the same events, findings, matches and sources.
  std::string group{};
  // How long after this member dies the others are given what it had not acknowledged: 0.1 s to an hour. A
  // thread renews the lease for as long as the Subscriber lives, however slowly it is called.
  std::chrono::milliseconds lease{10'000};
};

struct LiveFinding {
  std::string_view id{};  // The same in every run, live or offline.
  std::string_view rule{};
  std::string_view severity{};  // "error" or "warning".
  Seq seq = 0;
  std::uint16_t key = 0;  // 0 if it concerns none.
  std::string_view message{};
  std::string_view json{};  // All of it, as `hindsight verify --format json` writes a finding.
};

// A view, which belongs to the subscriber that gave it. Later releases may add kinds.
struct Message {
  enum class Kind : std::uint8_t {
    events,
    finding,
    let_go,  // Live verification stopped checking this source after `last_seq`.
    pruned,  // These events are no longer in the log.
  };

  Kind kind{};
  std::uint64_t position = 0;
  std::string_view match{};
  std::string_view source{};
  Seq first_seq = 0;
  Seq last_seq = 0;
  std::span<const Event> events{};
  LiveFinding finding{};
  std::string_view reason{};  // For let_go: why, as a sentence. Empty if the source went silent.
};

// Reads a recorder's log from any position on into what is live, with no gap and no repeat, however slowly it
// is called and however often the recorder restarts. One thread at a time may use it. It throws
// std::runtime_error if the recorder refuses it, or is away for longer than `patience` allows.
class Subscriber {
 public:
  // The starting point is fixed when this returns.
  explicit Subscriber(SubscriberOptions options);
  Subscriber(Subscriber&&) noexcept;
  Subscriber& operator=(Subscriber&&) noexcept;
  ~Subscriber();

  // Null if the time is up, or it has finished. The message is valid until the next call.
  const Message* next(std::chrono::milliseconds timeout);
  // Never true with `follow`.
  bool finished() const;
  // Has the name or group resume after all that next() has given. False if that was not confirmed in time.
  bool acknowledge(std::chrono::milliseconds timeout);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace hindsight
