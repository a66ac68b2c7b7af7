#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/credentials.hpp>
#include <hindsight/event_sink.hpp>

namespace hindsight {

struct PublisherOptions {
  // A recorder, or several gateways to fail over among.
  std::vector<std::string> endpoints{"tcp://127.0.0.1:7447"};
  Credentials credentials{};
  // If set, batches are appended to this file and nothing is sent. Every command reads such a file.
  std::string file{};
  // If set, batches wait here while the recorder is away. The next publisher to use the directory sends what
  // is left.
  std::string spool_directory{};
  std::uint64_t max_spool_bytes = std::uint64_t{1} << 30U;

  // How long an event may wait for others to share its batch, and so how much a crash of the game can lose.
  std::chrono::milliseconds max_batch_age{100};
  // Each source's buffer. An event takes about 100 bytes of it.
  std::size_t source_buffer_bytes = std::size_t{512} << 10U;
  // Batches kept until they are acknowledged. Past this, the sources' buffers fill.
  std::size_t max_unacknowledged_bytes = std::size_t{64} << 20U;
  // For tools, never games: write() waits for room instead of dropping the event.
  bool blocking = false;
  // How long the destructor flushes.
  std::chrono::milliseconds linger{2000};

  // Hears of refusals, bad events and a lost connection, on the publisher's thread. It must not call flush().
  std::function<void(std::string_view problem)> on_problem{};

  // A matchmaker's JWT, which admits one source of one match. It needs only `server_key` of the credentials.
  std::string ticket{};
};

struct PublisherStats {
  std::uint64_t dropped_events = 0;  // For want of room, or because they were not valid.
  std::uint64_t acknowledged_batches = 0;
  std::uint64_t refused_batches = 0;
  std::uint64_t spooled_batches = 0;
};

struct FlushResult {
  // Empty if every batch so far was acknowledged. Otherwise why not, in one line.
  std::string problem{};

  explicit operator bool() const { return problem.empty(); }
};

// One process's part in one match. One thread at a time may use it. write() and set_clock() never allocate,
// lock or call the system: if the buffer is full the event is dropped, and the gap shows in the log.
class Source : public EventSink {
 public:
  // As given, with a random suffix so that a restart is a new source: alice~3f9c1e07b2d4a865. A client tells
  // the server this.
  virtual std::string_view name() const = 0;
  // Writes `source_stopped`, which is never dropped; later events are ignored. The destructor calls it.
  virtual void stop(std::string_view reason = {}) = 0;
};

// What a source says of itself in its `source_started`.
struct SourceOptions {
  std::string match{};
  std::string name{};
  Role role = Role::client;
  std::optional<Profile> profile{};
  bool partial = false;          // The game does not record everything,
  bool covers_verdicts = false;  // but does record every request, verdict and catch-up.
  std::vector<std::pair<std::string, std::string>> labels{};
  // How this game differs from what the rules assume, such as "cumulative_acks". docs/traces.md lists them.
  std::vector<std::string> traits{};
};

// Carries the events of any number of sources to a recorder, on a thread of its own, and sends each batch
// again until it is acknowledged. Any thread may call it. In a forked child it records nothing and never
// waits: flush() fails, and it may be destroyed.
class Publisher {
 public:
  // Null, with the reason in `error`, if the options cannot work. The recorder need not be running yet.
  static std::unique_ptr<Publisher> create(PublisherOptions options, std::string* error = nullptr);

  Publisher(Publisher&&) = delete;
  // Flushes for at most `linger`. A source that is still open drops its events from then on.
  ~Publisher();

  // Starts a source, and writes its `source_started`. Never null. An empty match is "default", and an empty
  // name is the role's.
  std::unique_ptr<Source> open_source(const SourceOptions& options);
  // Waits until all that was written before the call is acknowledged, or the time is up.
  FlushResult flush(std::chrono::milliseconds timeout);
  PublisherStats stats() const;

 private:
  class Worker;
  explicit Publisher(std::unique_ptr<Worker> worker);

  std::unique_ptr<Worker> worker_;
};

}  // namespace hindsight
