#include "storage/upkeep/backup.hpp"

#include <fmt/format.h>

#include "services/cli/commands/commands.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/cluster/partitions.hpp"
#include "services/feed/feed_store.hpp"
#include "storage/upkeep/holds.hpp"
#include "storage/upkeep/prune_request.hpp"

namespace hindsight::cli {

void add_backup(Command& program) {
  struct Arguments {
    std::string log;
    std::string to;
  };
  Command command =
      program.subcommand("backup", "Copy a log, even while it is being recorded. The copy opens as a log",
                         "hindsight backup matches --to /backups/matches-friday");
  auto& arguments = command.arguments<Arguments>();
  command.option("DIR", &arguments.log, "", "The log").required();
  command.option("--to", &arguments.to, "DIR", "A new or empty directory").required();
  command.run([&arguments] {
    const std::uint64_t size =
        storage::back_up(arguments.log, arguments.to,
                         {cluster::kStreamFile, cluster::kRelayedFile, storage::kLedgerFile,
                          storage::kHoldsFile, storage::kRequestsFolder, feed::kStoreFolder},
                         [](auto done, auto total) { show_progress("copying", done, total); });
    print(fmt::format("copied {} entries\n", size));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
