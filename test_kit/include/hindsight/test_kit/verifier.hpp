#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/event_sink.hpp>
#include <hindsight/test_kit/checks.hpp>
#include <hindsight/test_kit/report.hpp>

namespace hindsight::test_kit {

struct SourceOptions {
  std::string name{};  // For a client, the name by which the server's events know it.
  Role role = Role::client;
  Profile profile = Profile::strict;
  // How this game differs from what the rules assume, such as "cumulative_acks". docs/traces.md lists them.
  std::vector<std::string> traits{};
};

// Records one match in memory, from any netcode, and checks it as `hindsight verify` does. One thread at a
// time may use it and its sinks.
class Verifier {
 public:
  explicit Verifier(Checks checks = {}, std::string_view match = "test");
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;
  ~Verifier();

  // The sink lives as long as the verifier, which writes its source_started and source_stopped.
  EventSink& add_source(const SourceOptions& options);
  // Stops every source, and judges the match. Call it once. The sinks ignore whatever comes later.
  Report finish();
  // Every event so far, as a trace that the `hindsight` program reads.
  std::string trace() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight::test_kit
