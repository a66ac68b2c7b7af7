#include "services/cli/flags/input_flags.hpp"

#include <algorithm>
#include <iterator>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/remote/remote_input.hpp"

namespace hindsight::cli {

void InputFlags::add_to(Command& command, AddressKeys::Spelling spelling) {
  command
      .option("INPUT", &inputs, "",
              "A log directory, a trace, an Unreal log, a folder or archive of them, the address of a "
              "recorder or worker, or - for standard input")
      .required();
  command.option("--match", &matches, "NAME", "Only this match. May be repeated");
  command.option("--label", &labels, "NAME=VALUE",
                 "Only matches in which a source has this label. If it is repeated, all must hold");
  command.option("--since", &since, "TIME",
                 "Only what was played from this time on: RFC 3339, or an age such as 2h");
  command.option("--until", &until, "TIME", "Only what was played up to this time");
  command.option("--side", &side, "", "Who wrote an Unreal log, if it should not be guessed")
      .one_of({"client", "server"});
  keys.add_to(command, spelling);
}

void InputFlags::add_with_renaming_to(Command& command, AddressKeys::Spelling spelling) {
  add_to(command, spelling);
  command.option("--as-match", &as_match, "NAME", "Store the match under this name");
  added_labels.add_to(command);
}

replay::InputOptions InputFlags::options() const {
  if (!is_utf8(as_match) || as_match.size() > limits::kMaxNameBytes) {
    throw Error("--as-match takes UTF-8 text of at most {} bytes", limits::kMaxNameBytes);
  }
  replay::InputOptions options{.selection = {.matches = matches},
                               .as_match = as_match,
                               .added_labels = added_labels.labels(),
                               .warn = print_warning,
                               .note = print_note};
  options.selection.labels = parse_label_flags(labels);
  if (since) options.selection.since = parse_time_flag("--since", *since);
  if (until) options.selection.until = parse_time_flag("--until", *until);
  if (!side.empty()) options.side = side == "client" ? Role::client : Role::server;
  if (shows_progress()) options.progress = show_progress;
  std::vector<std::string> addresses;
  std::ranges::copy_if(inputs, std::back_inserter(addresses), replay::is_address);
  options.open_address = [keys = keys, addresses](const std::string& address,
                                                  const replay::InputOptions& asked) {
    return remote::open_remote_input(address, keys.credentials_for(address, addresses), asked);
  };
  return options;
}

replay::Recording InputFlags::open_clipped() const {
  replay::InputOptions clipping = options();
  clipping.clip_to_times = true;
  return replay::Recording(inputs, std::move(clipping));
}

}  // namespace hindsight::cli
