#pragma once

#include <optional>
#include <string>

#include <hindsight/test_kit/network.hpp>

#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// The flags that describe the example game's network: a preset, and changes to it.
class NetworkFlags {
 public:
  void add_to(Command& command);
  // Only a simulation can cut a client off.
  void add_with_disconnects_to(Command& command);

  test_kit::Network network() const;

 private:
  std::string preset_ = "calm";
  std::optional<double> latency_ms_, jitter_ms_, loss_, duplication_, stall_every_, disconnect_every_;
};

}  // namespace hindsight::cli
