#pragma once

#include <functional>
#include <optional>
#include <string>

#include "services/cli/flags/command.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/recorder/recorder.hpp"

// The flags that a recorder shares with a cluster's gateway, and those that it shares with a worker.
namespace hindsight::cli {

// Prints the lines that say where a service can be reached. `feed_endpoint` may be empty.
using AnnounceReady = std::function<void(const std::string& endpoint, const std::string& feed_endpoint)>;

struct ListeningFlags {
  std::string endpoint = recorder::kDefaultEndpoint;
  net::AccessOptions access{};
  std::string metrics{};

  // Call it first: it also adds --config.
  void add_to(Command& command);
  // Sets up signals, logging and metrics, and then runs the service.
  Exit serve(const std::function<void(Metrics&, const AnnounceReady&)>& service) const;
};

struct LogKeepingFlags {
  std::string log;
  std::string checkpoint_file;
  double checkpoint_seconds = 60;
  std::string checkpoint_key;
  std::optional<std::string> max_age;
  std::optional<std::string> max_size;
  std::string feed_endpoint;
  bool no_verify = false;
  RuleFlags rules;
  double silence_seconds = 0;

  void add_to(Command& command);
  recorder::RecorderOptions options(const ListeningFlags& listening) const;
};

}  // namespace hindsight::cli
