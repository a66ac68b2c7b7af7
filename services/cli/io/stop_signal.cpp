#include "services/cli/io/stop_signal.hpp"

#include <atomic>
#include <csignal>

namespace hindsight::cli {
namespace {

std::atomic<bool> stop_was_requested = false;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_was_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

void survive_hangup_signal() { std::signal(SIGHUP, SIG_IGN); }

bool stop_requested() { return stop_was_requested; }

}  // namespace hindsight::cli
