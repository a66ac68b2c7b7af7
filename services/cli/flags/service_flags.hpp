#pragma once

#include <functional>
#include <optional>
#include <string>

#include "services/cli/flags/command.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/recorder/recorder.hpp"

// The flags that a recorder shares with a cluster's gateway, and those that it shares with a worker.
namespace hindsight::cli {

// Where a service can be reached. What it does not serve is empty.
struct Addresses {
  std::string endpoint{};
  std::string feed{};
  std::string http{};
};

// Prints the lines that say so.
using AnnounceReady = std::function<void(const Addresses&)>;

struct ListeningFlags {
  std::string endpoint = recorder::kDefaultEndpoint;
  net::AccessOptions access{};
  std::string metrics{};

  // Call it first: it also adds --config.
  void add_to(Command& command);
  // Sets up signals, logging and metrics, and then runs the service.
  Exit serve(const std::function<void(Metrics&, const AnnounceReady&)>& service) const;
};

// For what takes in batches: a recorder or a gateway.
struct AdmittingFlags {
  struct QuotaFlags {
    std::optional<std::string> bytes;
    std::optional<std::string> rate;
  };

  intake::HttpOptions http;
  QuotaFlags quota;
  QuotaFlags server_quota;

  // --ticket-keys is stored in `listening`.
  void add_to(Command& command, ListeningFlags& listening);
  intake::IntakeLimits limits() const;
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
