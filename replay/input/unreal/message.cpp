#include "replay/input/unreal/unreal_line.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/text/keyword.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay::unreal {
namespace {

constexpr std::string_view kDigits = "0123456789";

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// 2024.08.03-21.14.07:757
std::optional<WallTime> engine_date(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00.000";
  if (text.size() != kShape.size()) return std::nullopt;
  std::string standard(text);
  for (std::size_t at = 0; at < kShape.size(); ++at) {
    if (kShape[at] != '0') standard[at] = kShape[at];
  }
  return parse_timestamp(standard);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  return found == std::string_view::npos ? std::string_view() : text.substr(found + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}
bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// GA_Dash, from GA_Dash_C_0 or Default__GA_Dash_C. A native class's instance has a number and no _C.
std::string_view ability_at(std::string_view text) {
  text = trimmed(text);
  std::string_view name = text.substr(0, text.find_first_of(" ."));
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
  const auto number =
      whole_number<std::uint16_t>(text.substr(0, text.find_first_not_of(kDigits))).value_or(0);
  return number <= limits::kMaxKey ? number : 0;
}

// [10/9], [Srv: 8] or a bare number.
Message with_key(Message message, std::string_view text) {
  text = before(text, "]");
  message.server_key = has(text, "[Srv");
  message.key = key_number_at(message.server_key ? after(text, "[Srv") : text);
  message.base = key_number_at(after(text, "/"));
  return message;
}

// OWNER: VERB [HANDLE] ABILITY. …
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
  };
  constexpr std::array<Shape, 9> kShapes{
      {{"UnAck'd PredictionKey", "DelegateMap", "unacknowledged_key"},
       {"Passed PredictionKey", "Delegate map", "unacknowledged_key"},
       {"No key based off PredictionKey", "", "key_not_sent"},
       {"caught up to PredictionKey", "still active", "caught_up_before_verdict"},
       {"is overriding pending replicated target data", "", "target_data_overwritten"},
       {"when not local", "Can't activate", "wrong_side"},
       {"when not the server", "Can't activate", "wrong_side"},
       {"InstancePerExecution and Replicated", "", "replicated_per_execution"},
       {"InstancedPerExecution and Replicated", "", "replicated_per_execution"}}};
  for (const Shape& shape : kShapes) {
    if (!has(text, shape.marker) || !has(text, shape.also)) continue;
    return Message{
        .kind = Kind::warning, .key = key_number_at(after(text, shape.marker)), .detail = shape.name};
  }
  return std::nullopt;
}

}  // namespace

Line split_line(std::string_view text) {
  Line line;
  for (int field = 0; text.starts_with('[') && has(text, "]"); ++field) {
    const std::string_view value = trimmed(before(text.substr(1), "]"));
    text = trimmed(after(text, "]"));
    if (field == 0) line.date = engine_date(value);
    if (field == 0 && has(value, ".")) line.seconds = whole_number<double>(value);
    if (field == 1 && value.size() <= 3) line.frame = whole_number<unsigned>(value);
  }
  if (!text.starts_with("Log") || !has(text, ":")) return line;
  line.category = before(text, ":");
  line.message = trimmed(after(text, ":"));
  for (const std::string_view verbosity :
       {"Fatal:", "Error:", "Warning:", "Display:", "Verbose:", "VeryVerbose:"}) {
    if (!line.message.starts_with(verbosity)) continue;
    line.is_verbose = verbosity.ends_with("Verbose:");
    line.message = trimmed(line.message.substr(verbosity.size()));
  }
  return line;
}

std::optional<Message> read_message(std::string_view text) {
  if (std::optional<Message> warning = read_warning(text)) return warning;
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
    if (has(after(text, marker), "]")) return with_key({.kind = kind}, after(text, marker));
  }
  return std::nullopt;
}

}  // namespace hindsight::replay::unreal
