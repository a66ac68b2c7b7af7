#include "base/error/error.hpp"
#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/subscriber/caller.hpp"

namespace hindsight::cli {
namespace {

struct SubscriptionsArguments {
  std::vector<std::string> endpoints;
  AddressKeys keys;
  std::optional<std::string> name_to_delete;
  std::optional<std::string> group_to_delete;
  std::string format;

  feed::Caller connect(const std::string& endpoint) const {
    return {endpoint, feed::keys_of(keys.credentials_for(endpoint, endpoints)), std::chrono::seconds(10),
            false};
  }
};

struct Subscription {
  std::string recorder;
  bool is_group = false;
  feed::ListedName listed;
  feed::Cursor end;

  std::uint64_t behind() const { return end.position - std::min(end.position, listed.cursor.position); }
  std::uint64_t findings_behind() const { return end.number - std::min(end.number, listed.cursor.number); }
  const char* kind() const { return is_group ? "group" : "name"; }
};

std::vector<Subscription> ask_for_subscriptions(const SubscriptionsArguments& arguments) {
  std::vector<Subscription> all;
  for (const std::string& endpoint : arguments.endpoints) {
    feed::Caller caller = arguments.connect(endpoint);
    for (const bool is_group : {false, true}) {
      feed::FeedRequest request{.verb = is_group ? feed::Verb::list_groups : feed::Verb::list_names};
      for (feed::Page page; !page.finished;) {
        page = caller.call(request).page;
        for (const feed::ListedName& listed : page.names) {
          all.push_back({endpoint, is_group, listed, page.cursor});
          request.query.after = listed.name;
        }
      }
    }
  }
  return all;
}

std::string subscriptions_json(const std::vector<Subscription>& all) {
  std::string lines;
  for (const Subscription& each : all) {
    JsonWriter json(lines);
    json.begin_object().field("recorder", each.recorder).field("kind", each.kind());
    json.field("name", each.listed.name).field("position", each.listed.cursor.position);
    json.field("behind", each.behind()).field("findings_behind", each.findings_behind());
    if (each.is_group) json.field("members", each.listed.members);
    json.end_object();
    lines += '\n';
  }
  return lines;
}

std::string subscriptions_text(const std::vector<Subscription>& all) {
  if (all.empty()) return "there are no names or groups\n";
  TextTable table("lllrrrr");
  table.add({"recorder", "kind", "name", "position", "behind", "findings behind", "members"});
  for (const Subscription& each : all) {
    table.add({each.recorder, each.kind(), each.listed.name, std::to_string(each.listed.cursor.position),
               grouped(each.behind()), grouped(each.findings_behind()),
               each.is_group ? std::to_string(each.listed.members) : "-"});
  }
  return table.text("");
}

// One recorder's refusal does not keep the others from being asked.
Exit delete_subscription(const SubscriptionsArguments& arguments) {
  const feed::FeedRequest request{.verb = feed::Verb::forget,
                                  .name = arguments.name_to_delete.value_or(""),
                                  .group = arguments.group_to_delete.value_or("")};
  const std::string name = request.name + request.group;
  if (name.empty()) throw Error("the name to delete is empty");
  Exit exit = Exit::ok;
  for (const std::string& endpoint : arguments.endpoints) {
    try {
      arguments.connect(endpoint).call(request);
      print(fmt::format("deleted {} at {}\n", in_quotes(name), printable(endpoint)));
    } catch (const Error& error) {
      print_error(error.what());
      exit = Exit::cannot_run;
    }
  }
  return exit;
}

}  // namespace

void add_subscriptions(Command& program) {
  Command command = program.subcommand("subscriptions", "List or delete the names and groups of subscribers",
                                       "hindsight subscriptions tcp://127.0.0.1:7447 --delete-name archive");
  auto& arguments = command.arguments<SubscriptionsArguments>();
  command.option("ENDPOINT", &arguments.endpoints, "", "Where each recorder or worker listens").required();
  const Option name =
      command.option("--delete-name", &arguments.name_to_delete, "NAME", "Forget where this name resumes");
  command
      .option("--delete-group", &arguments.group_to_delete, "NAME", "Forget this group, if it has no members")
      .excludes(name);
  add_text_or_json_flag(command, arguments.format);
  arguments.keys.add_to(command, AddressKeys::Spelling::plain);
  command.run([&arguments] {
    if (arguments.name_to_delete || arguments.group_to_delete) return delete_subscription(arguments);
    const std::vector<Subscription> all = ask_for_subscriptions(arguments);
    print(arguments.format == "json" ? subscriptions_json(all) : subscriptions_text(all));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
