#include "replay/input/unreal/message.hpp"

#include <algorithm>
#include <array>

#include "base/text/keyword.hpp"
#include "replay/input/unreal/scan.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay::unreal {
namespace {

// GA_Dash, from GA_Dash_C_0 or Default__GA_Dash_C. A native class's instance has a number and no _C.
std::string_view ability_at(std::string_view text) {
  text = trimmed(text);
  std::string_view name = text.substr(0, text.find_first_of(" \t.,\"#\\"));
  const std::size_t digits = name.find_last_not_of(kDigits) + 1;
  if (name.starts_with("Default__")) {
    name.remove_prefix(std::string_view("Default__").size());
  } else if (digits > 1 && digits < name.size() && name[digits - 1] == '_') {
    name = name.substr(0, digits - 1);
  }
  return name.ends_with("_C") ? name.substr(0, name.size() - 2) : name;
}

std::uint16_t key_number_at(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" :[")));
  const auto number = as_number<std::uint16_t>(leading_digits(text)).value_or(0);
  return number <= limits::kMaxKey ? number : 0;
}

// Adds the key that `text` starts with: [10/9], [Srv: 8] or a bare number.
Message with_key(Message message, std::string_view text) {
  text = before(text, "]");
  message.server_key = has(text, "[Srv");
  message.key = key_number_at(message.server_key ? after(text, "[Srv") : text);
  message.base = key_number_at(after(text, "/"));
  return message;
}

// Reads a message of the form OWNER: VERB [HANDLE] ABILITY. …
std::optional<Message> read_owned(std::string_view text) {
  for (const auto& [verb, kind] : {std::pair<std::string_view, Kind>(": Activated [", Kind::activated),
                                   {": Ended [", Kind::ended},
                                   {": Server Confirmed [", Kind::confirmed}}) {
    const std::string_view rest = after(text, verb);
    const Message message{.kind = kind,
                          .owner = trimmed(before(text, verb)),
                          .handle = before(rest, "]"),
                          .ability = ability_at(after(rest, "]")),
                          .cancelled = has(rest, "WasCancelled: 1")};
    // A line that was cut short has lost its key.
    if (message.ability.empty() || (kind != Kind::ended && !has(after(rest, "PredictionKey"), "]"))) continue;
    return with_key(message, after(rest, "PredictionKey"));
  }
  return std::nullopt;
}

Message read_refusal(std::string_view subject) {
  Message message{.kind = Kind::refused};
  if (has(subject, "invalid SpecHandle")) {
    message.detail = "invalid handle";
  } else if (has(subject, "unconfigured spec")) {
    message.detail = "unconfigured ability";
  } else {
    message.ability = ability_at(subject);
    message.detail = has(subject, "security policy") ? "security policy" : trimmed(after(subject, "failed:"));
  }
  return with_key(message, after(subject, "with PredictionKey"));
}

std::optional<Message> read_warning(std::string_view text) {
  struct Shape {
    std::string_view marker;  // The key follows it, if the warning has one.
    std::string_view also;
    std::string_view name;
    std::optional<Role> only_side{};
    Role likely_side = Role::client;
  };
  static constexpr std::array<Shape, 12> kShapes{
      {{"UnAck'd PredictionKey", "DelegateMap", "unacknowledged_key", Role::client},
       {"Passed PredictionKey", "Delegate map", "unacknowledged_key", Role::client},
       {"No key based off PredictionKey", "", "key_not_sent", Role::client},
       {"caught up to PredictionKey", "still active", "caught_up_before_verdict", Role::client},
       {"is overriding pending replicated target data", "", "target_data_overwritten", Role::server},
       // A client prints this one too, for another player's actor.
       {"when not local", "Can't activate", "wrong_side", std::nullopt, Role::server},
       {"when not the server", "Can't activate", "wrong_side", Role::client},
       {"InstancePerExecution and Replicated", "", "replicated_per_execution"},
       {"InstancedPerExecution and Replicated", "", "replicated_per_execution"},
       {"called without Authority", "", "without_authority", Role::client},
       {"received Server Initiated Key", "", "server_key_received", Role::client},
       {"Replicating Server Initiated", "", "server_key_replicated", std::nullopt, Role::server}}};
  for (const Shape& shape : kShapes) {
    if (!has(text, shape.marker) || !has(text, shape.also)) continue;
    return Message{.kind = Kind::warning,
                   .key = key_number_at(after(text, shape.marker)),
                   .detail = shape.name,
                   .only_side = shape.only_side,
                   .likely_side = shape.likely_side};
  }
  return std::nullopt;
}

std::optional<Message> read_step(std::string_view text) {
  if (std::optional<Message> owned = read_owned(text)) return owned;
  if (has(text, "was confirmed by server but no longer exists")) {
    return with_key({.kind = Kind::confirmed_too_late, .ability = ability_at(after(text, "Ability "))},
                    after(text, "replication key"));
  }
  if (const std::string_view rest = after(text, "ClientActivateAbilityFailed_Implementation");
      !rest.empty()) {
    const std::string_view ability =
        has(rest, "Could not find") ? std::string_view() : ability_at(after(rest, "Ability:"));
    return with_key({.kind = Kind::rejected, .ability = ability},
                    before(after(rest, "PredictionKey"), "Ability"));
  }
  if (const std::string_view rest = after(text, "Rejecting ClientActivation of "); !rest.empty())
    return read_refusal(rest);
  if (const std::string_view rest = after(text, "Accepted ClientActivation of "); !rest.empty()) {
    return with_key({.kind = Kind::accepted, .ability = ability_at(rest)}, after(rest, "with PredictionKey"));
  }
  for (const auto& [marker, kind] :
       {std::pair<std::string_view, Kind>("FReplicatedPredictionKeyItem::OnRep ", Kind::caught_up),
        {"ReplicatePredictionKey ", Kind::acknowledged}}) {
    // Other messages of these functions go on with words, and may mention a key that they do not acknowledge.
    const std::string_view key = trimmed(after(text, marker));
    if (key.starts_with('[') && has(key, "]")) return with_key({.kind = kind}, key);
  }
  return std::nullopt;
}

std::optional<Role> only_side_that_prints(Kind kind) {
  if (kind == Kind::activated || kind == Kind::ended) return std::nullopt;
  return kind == Kind::refused || kind == Kind::accepted || kind == Kind::acknowledged ? Role::server
                                                                                       : Role::client;
}

constexpr std::array<Landmark, 13> kLandmarks{{
    {.start = "BeginTearingDown", .world_end = "torn down"},
    {.start = "SeamlessTravel", .world_end = "seamless travel"},
    {.start = "LoadMap:", .world_end = "another map"},
    {.start = "Shutting down PIE", .world_end = "the play stopped"},
    {.start = "Running engine for game", .world_end = "the engine started again", .starts_process = true},
    {.start = "Welcomed by server", .side = Role::client, .world_end = "joined a server", .connects = true},
    {.start = "Client logged in", .side = Role::client},
    {.start = "Server logged in", .side = Role::server},
    {.start = "Login request", .side = Role::server},
    {.start = "Join request", .side = Role::server},
    {.start = "Join succeeded", .side = Role::server},
    {.start = "NotifyAcceptingConnection accepted", .side = Role::server},
    {.start = "Added GE", .side = Role::server},
}};

}  // namespace

std::optional<Message> read_message(std::string_view text) {
  if (std::optional<Message> warning = read_warning(text)) return warning;
  std::optional<Message> step = read_step(text);
  if (step) step->only_side = only_side_that_prints(step->kind);
  return step;
}

const Landmark* find_landmark(const EngineLine& line) {
  // A game's own messages may say anything.
  if (line.category == "LogTemp" || line.category == "LogBlueprintUserMessages") return nullptr;
  const auto* found = std::ranges::find_if(
      kLandmarks, [&line](const Landmark& landmark) { return line.message.starts_with(landmark.start); });
  return found != kLandmarks.end() ? found : nullptr;
}

}  // namespace hindsight::replay::unreal
