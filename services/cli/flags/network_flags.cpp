#include "services/cli/flags/network_flags.hpp"

namespace hindsight::cli {

void NetworkFlags::add_to(Command& command) {
  command.option("--network", &preset_, "NAME", "Sets the defaults of the flags below")
      .one_of({"calm", "hostile"});
  command.option("--latency", &latency_ms_, "MS", "One way; calm is 50, hostile 80").between(0, 2000);
  command.option("--jitter", &jitter_ms_, "MS", "Up to this much more; calm is 10, hostile 120")
      .between(0, 2000);
  command.option("--loss", &loss_, "FRACTION", "Packets lost; calm is 0.01, hostile 0.2").between(0, 0.9);
  command.option("--duplication", &duplication_, "FRACTION", "Replicated state sent twice; hostile is 0.1")
      .between(0, 1);
  command.option("--stall-every", &stall_every_, "S", "Mean time between stalls, 0 for none; hostile is 6")
      .between(0, 1e9);
}

void NetworkFlags::add_with_disconnects_to(Command& command) {
  add_to(command);
  command
      .option("--disconnect-every", &disconnect_every_, "S",
              "Mean time between disconnects, 0 for none; hostile is 8")
      .between(0, 1e9);
}

test_kit::Network NetworkFlags::network() const {
  const test_kit::Network preset = preset_ == "hostile" ? test_kit::kHostileNetwork : test_kit::Network{};
  return {.latency = latency_ms_ ? *latency_ms_ / 1000 : preset.latency,
          .jitter = jitter_ms_ ? *jitter_ms_ / 1000 : preset.jitter,
          .loss = loss_.value_or(preset.loss),
          .duplication = duplication_.value_or(preset.duplication),
          .stall_every = stall_every_.value_or(preset.stall_every),
          .disconnect_every = disconnect_every_.value_or(preset.disconnect_every)};
}

}  // namespace hindsight::cli
