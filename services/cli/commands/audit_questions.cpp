#include <algorithm>

#include "base/error/error.hpp"
#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "replay/keys/model/wording.hpp"
#include "replay/summary/attempts.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/io/output.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/log_reader.hpp"

namespace hindsight::cli {
namespace {

struct QuestionArguments {
  InputFlags input;
  std::string log;
  std::string source;
  std::optional<std::uint64_t> seq;
  std::string format = "text";
};

std::string attempt_line(const replay::Attempt& attempt, std::optional<WallTime> time, std::string_view match,
                         bool as_json) {
  const std::string when = time ? format_timestamp(*time) : fmt::format("{:.3f} s", attempt.time);
  if (!as_json) {
    const std::string why = replay::refusal_text(attempt.reason, attempt.blocked_by);
    return fmt::format("{}  {}  {} tried {} with {}, key {}: {}{}  ({} #{})\n", when, printable(match),
                       printable(attempt.client.text()), printable(attempt.ability.text()),
                       printable(attempt.actor.text()), attempt.key, attempt.outcome,
                       why.empty() ? "" : ", " + printable(why), printable(attempt.witness.text()),
                       attempt.seq);
  }
  std::string line;
  JsonWriter json(line);
  json.begin_object().field("match", match).field("source", attempt.witness.text()).field("seq", attempt.seq);
  if (time) json.field("wall_time", when);
  json.field("client", attempt.client.text())
      .field("actor", attempt.actor.text())
      .field("ability", attempt.ability.text());
  json.field("key", attempt.key).field("outcome", attempt.outcome);
  if (attempt.reason) json.field("reason", attempt.reason.text());
  if (attempt.blocked_by) json.field("blocked_by", attempt.blocked_by.text());
  json.end_object();
  return line + '\n';
}

void list_attempts(const QuestionArguments& arguments) {
  const replay::Selection selection = arguments.input.options().selection;
  const replay::Recording recording = arguments.input.open();
  bool found = false;
  for (std::size_t place = 0; place < recording.size(); ++place) {
    const auto match = recording.open_input_match(place);
    std::vector<std::optional<WallTime>> origins;
    for (std::size_t source = 0; source < match->sources().size(); ++source)
      origins.push_back(match->clock_origin(source));
    replay::for_each_attempt(*match, arguments.source, [&](const replay::Attempt& attempt) {
      std::optional<WallTime> time = origins[attempt.witness_place];
      if (time) time = replay::wall_time_of({.time = attempt.time}, *time);
      if (selection.since && (!time || *time < *selection.since)) return;
      if (selection.until && (!time || *time > *selection.until)) return;
      print(attempt_line(attempt, time, match->name(), arguments.format == "json"));
      found = true;
    });
  }
  if (!found) throw Error("{} tried nothing there", in_quotes(arguments.source));
}

std::string receipt_line(const storage::Envelope& envelope, bool as_json) {
  const auto& [sender, time] = envelope.receipt;
  if (!as_json) {
    const std::string what =
        envelope.is_batch() ? fmt::format("{}  {} #{} to #{}  from {}", printable(envelope.match),
                                          printable(envelope.source), envelope.first_seq, envelope.last_seq,
                                          sender.empty() ? "a sender with no key" : in_quotes(sender))
                            : fmt::format("pruned batches from position {} to {}",
                                          envelope.pruned.front().first, envelope.pruned.back().last);
    return fmt::format("{}  position {}  {}\n", format_timestamp(time), envelope.position, what);
  }
  std::string line;
  JsonWriter json(line);
  json.begin_object()
      .field("position", to_number(envelope.position))
      .field("received", format_timestamp(time));
  if (!sender.empty()) json.field("sender", sender);
  if (envelope.is_batch()) {
    json.field("match", envelope.match).field("source", envelope.source);
    json.field("first_seq", envelope.first_seq).field("last_seq", envelope.last_seq);
  } else {
    json.key("pruned").begin_array();
    for (const auto& [first, last] : envelope.pruned)
      json.begin_array().value(to_number(first)).value(to_number(last)).end_array();
    json.end_array();
  }
  json.end_object();
  return line + '\n';
}

void list_receipts(const QuestionArguments& arguments) {
  const replay::Selection wanted = arguments.input.options().selection;
  const storage::LogReader log(arguments.log);
  storage::EnvelopeReader envelopes(log.view());
  bool found = false;
  for (storage::Position position{}; position < log.view().end(); ++position) {
    const storage::EnvelopeRow& row = envelopes.row(position);
    const WallTime time = row.received;
    if (time < wanted.since.value_or(time) || time > wanted.until.value_or(time)) continue;
    if (!wanted.matches.empty() && std::ranges::find(wanted.matches, row.match) == wanted.matches.end())
      continue;
    if (!arguments.source.empty() && !replay::answers_to(row.source, arguments.source)) continue;
    if (arguments.seq && (*arguments.seq < row.seqs.first || *arguments.seq > row.seqs.last)) continue;
    print(receipt_line(row.envelope(), arguments.format == "json"));
    found = true;
  }
  if (!found) throw Error("nothing in {} fits that selection", arguments.log);
}

}  // namespace

void add_audit_questions(Command& audit) {
  auto& arguments = audit.arguments<QuestionArguments>();
  Command attempts = audit.subcommand(
      "attempts", "What a player tried, and what was refused and why",
      "hindsight audit attempts matches --source alice --since 2025-03-14T09:00Z --until 2025-03-14T10:00Z");
  arguments.input.add_to(attempts);
  attempts.option("--source", &arguments.source, "NAME", "The player's client").required();
  attempts.option("--format", &arguments.format, "", "json is one object a line").one_of({"text", "json"});
  attempts.run([&arguments] {
    list_attempts(arguments);
    return Exit::ok;
  });

  Command receipts =
      audit.subcommand("receipts", "Which authenticated sender wrote each batch, and when it arrived",
                       "hindsight audit receipts matches --match final --source alice --seq 7");
  receipts.option("DIR", &arguments.log, "", "The log").required();
  receipts.option("--match", &arguments.input.matches, "NAME", "Only this match. May be repeated");
  receipts.option("--source", &arguments.source, "NAME", "Only this source");
  receipts.option("--seq", &arguments.seq, "N", "Only the batch that holds this event");
  receipts.option("--since", &arguments.input.since, "TIME", "Only what arrived from this time on");
  receipts.option("--until", &arguments.input.until, "TIME", "Only what arrived up to this time");
  receipts.option("--format", &arguments.format, "", "json is one object a line").one_of({"text", "json"});
  receipts.run([&arguments] {
    list_receipts(arguments);
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
