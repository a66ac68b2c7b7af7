#pragma once

#include <string>
#include <vector>

#include <hindsight/subscriber.hpp>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {

inline constexpr std::chrono::seconds kLongWait(60);

// A recorder with a log of its own.
struct LiveRecorder {
  explicit LiveRecorder(std::vector<std::string> flags = {}) : process(log, std::move(flags)) {}

  // Each returns once the recorder has acknowledged all of it.
  void send(const std::vector<SealedBatch>& batches) const;
  void publish(const std::string& trace, const std::string& match) const;

  Subscriber subscribe(SubscriberOptions options = {}) const;
  // What follows the prefix in its next line of output.
  std::string read_address(std::string_view prefix);

  TemporaryDirectory directory;
  std::string log = directory / "log";
  RecorderProcess process;
};

// Notes `first` to `last` of one source, cut into batches.
std::vector<SealedBatch> note_batches(std::string_view match, std::string_view source, Seq first, Seq last,
                                      Seq each);

// The seqs of the next messages, until there are at least `count`.
std::vector<Seq> next_seqs(Subscriber& subscriber, std::size_t count);

// The status and the body.
std::pair<int, std::string> http_get(const std::string& url, const std::string& path);

std::string sample_trace(const std::string& name);

}  // namespace hindsight::test
