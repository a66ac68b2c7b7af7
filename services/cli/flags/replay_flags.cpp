#include "services/cli/flags/replay_flags.hpp"

#include "base/error/error.hpp"
#include "services/cli/flags/quantities.hpp"

namespace hindsight::cli {

void RuleFlags::add_to(Command& command) {
  command.option("--profile", &profile, "P", "Hold every source to this profile, whatever it names itself")
      .one_of({"strict", "unreal5", "unreal4"});
  command
      .option("--timeout", &timeout_seconds, "S",
              "How many seconds an answer, or the end of a cue or ability, may be late")
      .between(0, 1e9);
  command.option("--disable", &disabled, "RULE", "Leave a rule out; repeat it for more");
  command.option("--match-memory", &match_memory, "SIZE",
                 "Set aside a match whose replay needs more than this");
}

replay::VerifyOptions RuleFlags::options() const {
  replay::VerifyOptions options{.timeout_seconds = timeout_seconds,
                                .match_memory = parse_size_flag("--match-memory", match_memory)};
  if (options.match_memory < (std::uint64_t{1} << 20U))
    throw Error("--match-memory must be at least 1M, not {}", match_memory);
  for (const Profile each : {Profile::strict, Profile::unreal5, Profile::unreal4}) {
    if (to_string(each) == profile) options.profile = each;
  }
  for (const std::string& name : disabled) options.disabled.push_back(&replay::rule_named(name));
  return options;
}

std::vector<std::string> RuleFlags::words() const {
  const RuleFlags defaults;
  std::vector<std::string> words;
  if (!profile.empty()) words.insert(words.end(), {"--profile", profile});
  if (timeout_seconds != defaults.timeout_seconds)
    words.insert(words.end(), {"--timeout", fmt::format("{}", timeout_seconds)});
  for (const std::string& rule : disabled) words.insert(words.end(), {"--disable", rule});
  if (match_memory != defaults.match_memory) words.insert(words.end(), {"--match-memory", match_memory});
  return words;
}

void add_point_flags(Command& command, replay::Point& point, const std::string& verb) {
  const Option at = command.option("--at", &point.seq, "SEQ", verb + " this event");
  const Option frame = command.option("--frame", &point.frame, "N", verb + " this frame").excludes(at);
  command.option("--time", &point.time, "S", verb + " this time on the source's own clock")
      .excludes(at)
      .excludes(frame);
}

void add_text_or_json_flag(Command& command, std::string& format) {
  format = "text";
  command.option("--format", &format, "FORMAT", "The form of the output").one_of({"text", "json"});
}

Option add_key_flag(Command& command, Command::Target target, const std::string& help) {
  return command.option("--key", target, "N", help).between(1, replay::kLap);
}

std::optional<replay::Key> as_key(std::optional<std::uint64_t> number) {
  return number ? std::optional(static_cast<replay::Key>(*number)) : std::nullopt;
}

Option add_silence_flag(Command& command, double& seconds) {
  seconds = std::chrono::duration<double>(replay::LiveOptions().silence).count();
  return command
      .option("--silence", &seconds, "S", "In live verification, let go of a source that is silent this long")
      .between(0.1, 1e9);
}

replay::LiveOptions live_options(replay::VerifyOptions rules, double silence_seconds) {
  return {std::move(rules), std::chrono::milliseconds(static_cast<std::int64_t>(silence_seconds * 1000))};
}

}  // namespace hindsight::cli
