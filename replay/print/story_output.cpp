#include "replay/print/story_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/keys/model/wording.hpp"
#include "replay/print/verify_output.hpp"

namespace hindsight::replay {

namespace {

// In the order of PredictionFate::End.
constexpr std::array<std::string_view, 8> kEnds = {
    "ended",        "rolled back",           "restated",  "went with its actor", "went with its world",
    "brought back", "passed to another key", "made final"};
// In the order of PredictionFate::Kind.
constexpr std::array<std::string_view, 3> kKinds = {"effect", "action", "removal"};

std::string purpose_of(const KeyEntry& key) {
  return fmt::format("{}{}", key.carries_data ? "data for " : "",
                     key.ability ? key.ability.text() : "no ability");
}

std::string chain_text(const KeyStory& story) {
  if (story.chain.empty()) return {};
  constexpr std::size_t kDeepestIndent = 16;
  TextTable table("llll");
  for (const auto& [key, depth] : story.chain) {
    table.add(
        {fmt::format("{}key {}", std::string(2 * std::min(depth, kDeepestIndent), ' '), key.id.number()),
         purpose_of(key), std::string(to_string(key.outcome)),
         key.seq == story.key.seq ? "<- this one" : ""});
  }
  return "\nchain\n" + table.text("  ");
}

std::string steps_text(const KeyStory& story) {
  const auto server =
      std::find_if(story.steps.begin(), story.steps.end(), [](auto& step) { return !step.on_client; });
  TextTable table("rll");
  table.add({"ms", std::string(story.key.id.client.text()),
             "| " + (server != story.steps.end() ? server->event.source : "(no server recorded it)")});
  for (const StoryStep& step : story.steps) {
    const Evidence& event = step.event;
    std::string text = fmt::format("#{} {}", event.seq, event.text);
    if (!step.on_client && event.source != server->event.source) text.insert(0, event.source + " ");
    const std::string when =
        fmt::format("{:.0f}", (step.aligned_time - story.steps.front().aligned_time) * 1000);
    table.add({when, step.on_client ? text : "", "| " + (step.on_client ? "" : text)});
    if (event.change.empty()) continue;
    const std::string change = "    " + event.change;
    table.add({"", step.on_client ? change : "", "| " + (step.on_client ? "" : change)});
  }
  return "\n" + table.text("  ");
}

std::string fates_text(const KeyStory& story) {
  TextTable table("llll");
  for (const PredictionFate& fate : story.predictions) {
    std::string end = fate.is_stack ? "stacked on the server's effect" : "still live when the recording ends";
    if (fate.ended) {
      end = fmt::format("{} at #{}, after {:.0f} ms", kEnds.at(static_cast<std::size_t>(fate.how)),
                        fate.ended->seq, (fate.ended->time - fate.made.time) * 1000);
    }
    std::string server;
    if (!fate.server_modifiers.empty()) {
      server = fmt::format("the server applied {}, not {}", amounts_text(fate.server_modifiers),
                           amounts_text(fate.modifiers));
    } else if (fate.applied_by_server) {
      server = *fate.applied_by_server ? "the server applied it too" : "the server did not apply it";
    }
    table.add({(fate.kind == PredictionFate::Kind::removal ? "removal of " : "") + fate.name, end, server,
               fate.made.site});
  }
  return table.empty() ? "\nnothing was predicted under it\n" : "\npredictions\n" + table.text("  ");
}

JsonWriter& write_entry(JsonWriter& out, const KeyEntry& key) {
  out.field("client", key.id.client.text()).field("key", key.id.number()).field("seq", key.seq);
  out.field("frame", key.frame).field("time", key.time).field("outcome", to_string(key.outcome));
  if (key.actor) out.field("actor", key.actor.text());
  if (key.ability) out.field("ability", key.ability.text());
  return out;
}

void write_fate(JsonWriter& out, const PredictionFate& fate) {
  out.begin_object()
      .field(kKinds.at(static_cast<std::size_t>(fate.kind)), fate.name)
      .field("seq", fate.made.seq);
  if (fate.ended)
    out.field("ended", fate.ended->seq)
        .field("rolled_back",
               fate.how == PredictionFate::End::rolled_back || fate.how == PredictionFate::End::brought_back);
  if (fate.applied_by_server) out.field("applied_by_server", *fate.applied_by_server);
  if (fate.applied_by_server.value_or(false)) out.field("same_amount", fate.server_modifiers.empty());
  out.end_object();
}

}  // namespace

std::string story_text(const KeyStory& story, bool colour) {
  const KeyEntry& key = story.key;
  std::string text = printable(
      fmt::format("key {} of {} in match {}: {}{}{}, {}", key.id.number(), key.id.client.text(), story.match,
                  purpose_of(key), key.actor ? " by " : "", key.actor.text(), to_string(key.outcome)));
  text += "\n" + chain_text(story) + steps_text(story) + fates_text(story);
  if (story.pairing_is_unsure) {
    text +=
        "\nnote: the sides record this client's keys starting again differently, so the server's part may be "
        "of another world, or missing\n";
  }
  for (const Finding& finding : story.findings) text += "\n" + finding_text(finding, colour);
  return text;
}

std::string story_json(const KeyStory& story) {
  std::string text;
  JsonWriter out(text);
  write_entry(out.begin_object().field("match", story.match), story.key).key("chain").begin_array();
  for (const auto& [key, depth] : story.chain)
    write_entry(out.begin_object(), key).field("depth", depth).end_object();
  out.end_array().key("events").begin_array();
  for (const StoryStep& step : story.steps) write_evidence(out, step.event);
  out.end_array().key("predictions").begin_array();
  for (const PredictionFate& fate : story.predictions) write_fate(out, fate);
  out.end_array().key("findings").begin_array();
  for (const Finding& finding : story.findings) write_finding(out, finding);
  out.end_array();
  if (story.pairing_is_unsure) out.field("pairing_is_unsure", true);
  out.end_object();
  return text + "\n";
}

std::string key_choice_text(const KeyList& list, std::span<const std::size_t> places) {
  constexpr std::size_t kListed = 100;
  TextTable table("rrrllll");
  table.add({"key", "seq", "time", "client", "actor", "for", "outcome"});
  for (const std::size_t place : places.first(std::min(places.size(), kListed))) {
    const KeyEntry& key = list.entries[place];
    table.add({std::to_string(key.id.number()), std::to_string(key.seq), fmt::format("{:.3f} s", key.time),
               std::string(key.id.client.text()), std::string(key.actor.text()), purpose_of(key),
               std::string(to_string(key.outcome))});
  }
  return fmt::format(
      "{} fit. Choose one with --key, --at or --time.\n{}{}", counted(places.size(), "key"), table.text("  "),
      places.size() > kListed ? fmt::format("  and {} more\n", grouped(places.size() - kListed)) : "");
}

std::string key_choice_json(const KeyList& list, std::span<const std::size_t> places) {
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("keys").begin_array();
  for (const std::size_t place : places) write_entry(out.begin_object(), list.entries[place]).end_object();
  out.end_array().end_object();
  return text + "\n";
}

}  // namespace hindsight::replay
