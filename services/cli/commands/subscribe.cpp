#include <atomic>
#include <csignal>
#include <mutex>
#include <set>

#include <hindsight/subscriber.hpp>

#include "base/error/error.hpp"
#include "base/os/parallel.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/relay/relay.hpp"

namespace hindsight::cli {
namespace {

std::chrono::milliseconds in_milliseconds(double seconds) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
}

struct SubscribeArguments {
  std::vector<std::string> endpoints;
  AddressKeys keys;
  SubscriberOptions subscriber;
  std::optional<std::uint64_t> from;
  bool only_new = false;
  bool no_follow = false;
  bool positions = false;
  double patience_seconds = 10;
  double lease_seconds = 10;
  std::optional<std::string> webhook;
  std::optional<std::string> webhook_headers;
  double webhook_seconds = 30;

  SubscriberOptions options_for(const std::string& endpoint) const {
    SubscriberOptions options = subscriber;
    options.endpoint = endpoint;
    options.credentials = keys.credentials_for(endpoint, endpoints);
    options.from = only_new ? std::nullopt : std::optional(from.value_or(0));
    options.follow = !no_follow;
    options.events = !options.findings;
    options.patience = in_milliseconds(patience_seconds);
    options.lease = in_milliseconds(lease_seconds);
    options.on_problem = print_warning;
    return options;
  }

  std::optional<webhook::WebhookOptions> webhook_options() const {
    if (!webhook) return std::nullopt;
    webhook::WebhookOptions options{.url = webhook::parse_url(*webhook),
                                    .timeout = in_milliseconds(webhook_seconds),
                                    .warn = print_warning};
    if (no_follow) options.patience = in_milliseconds(patience_seconds);
    if (webhook_headers)
      options.headers = webhook::parse_headers(read_secret_text(*webhook_headers), *webhook_headers);
    return options;
  }
};

// Each recorder has a thread, so that one which is away holds up no other. If one fails, they all stop.
Exit run_subscription(const SubscribeArguments& arguments) {
  const std::vector<std::string>& endpoints = arguments.endpoints;
  if (std::set(endpoints.begin(), endpoints.end()).size() != endpoints.size())
    throw Error("an address is given twice");
  if (endpoints.size() > 1 && arguments.from.value_or(0) != 0)
    throw Error("--from takes one address, since each log has positions of its own");
  const std::optional<webhook::WebhookOptions> webhook = arguments.webhook_options();
  if (webhook) std::signal(SIGPIPE, SIG_IGN);
  std::vector<std::optional<relay::Relay>> relays(endpoints.size());
  run_in_parallel(relays.size(), relays.size(), [&](std::size_t place) {
    const std::string recorder = endpoints.size() > 1 ? endpoints[place] : "";
    relays[place].emplace(arguments.options_for(endpoints[place]),
                          relay::MessageLines(arguments.positions, recorder, print_warning));
  });
  catch_stop_signals();
  std::atomic<bool> has_failed = false;
  const std::function<bool()> should_stop = [&] { return has_failed || stop_requested(); };
  std::mutex output;
  const auto print_lines = [&output](std::string_view lines) {
    const std::scoped_lock lock(output);
    print(lines);
  };
  run_in_parallel(relays.size(), relays.size(), [&](std::size_t place) {
    try {
      webhook ? relays[place]->post_until(should_stop, *webhook)
              : relays[place]->print_until(should_stop, print_lines);
      relays[place].reset();
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
  return Exit::ok;
}

void add_webhook_flags(Command& command, SubscribeArguments& arguments) {
  const Option webhook =
      command.option("--webhook", &arguments.webhook, "URL",
                     "POST each finding or batch here in place of printing it, until the answer is 2xx");
  command
      .option("--webhook-headers", &arguments.webhook_headers, "FILE",
              "Lines such as Authorization: Bearer TOKEN, in a file that only its owner can read")
      .needs(webhook);
  command.option("--webhook-timeout", &arguments.webhook_seconds, "S", "How long one request may take")
      .between(0.1, 3600)
      .needs(webhook);
}

}  // namespace

void add_subscribe(Command& program) {
  Command command =
      program.subcommand("subscribe", "Print or post recorders' events or findings, from history into live",
                         "hindsight subscribe tcp://127.0.0.1:7447 --name archive --match m1");
  auto& arguments = command.arguments<SubscribeArguments>();
  SubscriberOptions& options = arguments.subscriber;
  command.option("ENDPOINT", &arguments.endpoints, "", "Where each recorder or worker listens").required();
  const Option from =
      command.option("--from", &arguments.from, "POSITION", "Start here, not at the beginning");
  command.flag("--new", &arguments.only_new, "Start at the end of history").excludes(from);
  const Option name = command.option("--name", &options.name, "NAME",
                                     "Resume where this name left off, if it has been used before");
  const Option no_follow = command.flag("--no-follow", &arguments.no_follow, "Stop at the end of history");
  const Option group =
      command.option("--group", &options.group, "NAME", "Share the matches with this group's other members")
          .excludes(name)
          .excludes(no_follow);
  command
      .option("--lease", &arguments.lease_seconds, "S", "How soon the group takes over if this member dies")
      .between(0.1, 3600)
      .needs(group);
  command.option("--match", &options.matches, "NAME", "Only this match. May be repeated");
  command.option("--source", &options.sources, "NAME", "Only this source. May be repeated");
  command.flag("--findings", &options.findings, "Print findings, as a line of JSON each, in place of events");
  command.flag("--positions", &arguments.positions, "Add each line's position in the log");
  command
      .option("--timeout", &arguments.patience_seconds, "S",
              "How long a recorder may be away at the start. With --no-follow, also later, and how long a "
              "webhook may fail")
      .between(0.1, 1e9);
  add_webhook_flags(command, arguments);
  arguments.keys.add_to(command, AddressKeys::Spelling::plain);
  command.run([&arguments] { return run_subscription(arguments); });
}

}  // namespace hindsight::cli
