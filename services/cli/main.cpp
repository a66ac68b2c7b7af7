#include <sys/resource.h>

#include <csignal>
#include <exception>

#include "services/cli/commands/commands.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {
namespace {

// In the order in which --help lists them.
void add_commands(Command& program) {
  program.heading("Try it");
  add_demo(program);
  program.heading("Record");
  add_record(program);
  add_publish(program);
  add_import(program);
  add_subscribe(program);
  add_subscriptions(program);
  add_cluster(program);
  add_keygen(program);
  add_ticket(program);
  program.heading("Find a bug");
  add_verify(program);
  add_triage(program);
  add_rules(program);
  add_info(program);
#ifdef HINDSIGHT_VIEWER
  add_view(program);
#endif
  add_explain(program);
  add_state(program);
  add_shrink(program);
  add_export(program);
  program.heading("Keep a log");
  add_audit(program);
  add_backup(program);
  add_prune(program);
  add_hold(program);
  add_salvage(program);
  program.heading("Play the example game");
  add_simulate(program);
  add_server(program);
  add_client(program);
}

// A log holds all its files open, and a recorder has a socket for each publisher.
void allow_many_open_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace
}  // namespace hindsight::cli

int main(int argc, char** argv) {
  namespace cli = hindsight::cli;
  cli::allow_many_open_files();
  // A closed pipe ends us quietly even if our parent ignores the signal; a file-size limit is an error like
  // any other.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  cli::Exit exit = cli::Exit::cannot_run;
  try {
    exit = cli::Command::run_program(argc, argv, cli::add_commands);
  } catch (const std::exception& error) {
    cli::print_error(error.what());
  }
  cli::clear_progress();
  return static_cast<int>(exit);
}
