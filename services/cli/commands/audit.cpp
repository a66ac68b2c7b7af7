#include "base/os/file.hpp"
#include "base/terminal/printable.hpp"
#include "replay/match/match.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "storage/audit/base64.hpp"
#include "storage/audit/trust.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/payload/payload_reader.hpp"

namespace hindsight::cli {
namespace {

constexpr std::size_t kMostProofBytes = std::size_t{2} << 20U;

struct AuditArguments {
  std::string input;
  std::string checkpoint_file;
  std::string key;
  std::string verifier;
  std::string output;
  std::string match;
  std::string source;
  std::uint64_t seq = 0;
  std::string name = "hindsight";

  storage::Trust trust() const { return {checkpoint_file, read_verifier_key(verifier)}; }
};

// Damage is the audit's answer, not a failure to run.
Exit as_audit(const std::function<void()>& check) {
  try {
    check();
    return Exit::ok;
  } catch (const storage::Damage& damage) {
    print("FAILED: " + printable(damage.what()) + '\n');
    return Exit::findings;
  }
}

void audit_log(const AuditArguments& arguments) {
  const storage::Trust trust = arguments.trust();
  const storage::AuditSummary summary =
      trust.audit(arguments.input, [](auto done, auto total) { show_progress("auditing", done, total); });
  print(fmt::format("ok: {} entries hold {} events, and {} more were pruned; the root is {}\n", summary.size,
                    summary.events, summary.pruned_events,
                    storage::to_base64(storage::bytes_of(summary.root))));
  const std::optional<std::uint64_t> covered = trust.covered_size();
  if (!covered) return print_note("with no --checkpoint, a log that was rewritten whole would pass too");
  print(fmt::format("ok: its first {} entries are those of the checkpoint{}\n", *covered,
                    trust.has_key() ? ", which that key signed" : ""));
}

storage::SourceId source_to_prove(const storage::LogView& log, const AuditArguments& arguments) {
  std::vector<storage::SourceId> found;
  for (const std::string& match : arguments.match.empty() ? log.matches() : std::vector{arguments.match}) {
    for (const storage::StoredSource& source : log.sources(match)) {
      if (replay::answers_to(source.name, arguments.source)) found.push_back(source.id);
    }
  }
  if (found.empty()) throw Error("there is no source {} there", in_quotes(arguments.source));
  if (found.size() > 1)
    throw Error("{} sources answer to {}: give --match and the full name", found.size(),
                in_quotes(arguments.source));
  return found.front();
}

void prove_event(const AuditArguments& arguments) {
  const storage::LogReader log(arguments.input);
  const storage::Checkpoint checkpoint = arguments.checkpoint_file.empty()
                                             ? storage::make_checkpoint(log, read_signing_key(arguments.key))
                                             : storage::read_checkpoints(arguments.checkpoint_file).back();
  const auto proof =
      storage::Proof::of(log.view(), source_to_prove(log.view(), arguments), arguments.seq, checkpoint);
  Output(arguments.output, {arguments.input, arguments.checkpoint_file, arguments.key})
      .write(proof.to_string());
}

void check_proof(const AuditArguments& arguments) {
  const auto proof =
      storage::Proof::parse(read_small_file(arguments.input, kMostProofBytes), arguments.input);
  const storage::Trust trust = arguments.trust();
  const storage::Envelope envelope = trust.check(proof);
  Names names;
  storage::PayloadReader batch(names);
  batch.open(proof.payload());
  const Event* event = batch.next();
  while (event->seq != proof.seq) event = batch.next();
  std::string text = fmt::format(
      "ok: this event is at position {} of {} in {}, received at {} from {}\n", envelope.position,
      proof.checkpoint.size, printable(proof.checkpoint.origin), format_timestamp(envelope.receipt.time),
      envelope.receipt.sender.empty() ? "a sender with no key" : in_quotes(envelope.receipt.sender));
  append_trace_line(text, envelope.match, envelope.source, *event);
  print(text);
  if (!trust.has_key() && !trust.covered_size())
    print_note("with no --verifier or --checkpoint, anyone could have made this proof");
}

void add_checkpoint_commands(Command& audit, AuditArguments& arguments) {
  Command keygen = audit.subcommand("keygen", "Make a key that signs checkpoints, and print its verifier key",
                                    "hindsight audit keygen --name example.com/matches -o audit.key");
  keygen
      .option("-o,--output", &arguments.output, "FILE",
              "For the secret key. The verifier key also goes in FILE.pub")
      .required();
  keygen.option("--name", &arguments.name, "NAME", "Who signs");
  keygen.run([&arguments] {
    const auto key = storage::SigningKey::generate(arguments.name);
    write_key_files(arguments.output, key.to_secret_string(), key.verifier().to_string());
    print(key.verifier().to_string() + '\n');
    return Exit::ok;
  });

  Command checkpoint =
      audit.subcommand("checkpoint", "Print the log's size and root hash, to keep somewhere else",
                       "hindsight audit checkpoint matches --key audit.key >> checkpoints.txt");
  checkpoint.option("DIR", &arguments.input, "", "The log").required();
  checkpoint.option("--key", &arguments.key, "FILE", "Sign it with this key");
  checkpoint.run([&arguments] {
    print(storage::make_checkpoint(storage::LogReader(arguments.input), read_signing_key(arguments.key))
              .to_string());
    return Exit::ok;
  });

  Command verify = audit.subcommand(
      "verify", "Recompute every hash and index of a log",
      "hindsight audit verify matches --checkpoint checkpoints.txt --verifier audit.key.pub");
  verify.option("DIR", &arguments.input, "", "The log").required();
  const Option file = verify.option("--checkpoint", &arguments.checkpoint_file, "FILE",
                                    "Show that it only grew since each checkpoint here");
  verify
      .option("--verifier", &arguments.verifier, "KEY",
              "They must be signed by this key, or the one in this file")
      .needs(file);
  verify.run([&arguments] { return as_audit([&] { audit_log(arguments); }); });
}

void add_proof_commands(Command& audit, AuditArguments& arguments) {
  Command prove = audit.subcommand(
      "prove", "Write a proof that an event is in the log",
      "hindsight audit prove matches --match final --source alice --seq 7 --key audit.key -o proof.txt");
  prove.option("DIR", &arguments.input, "", "The log").required();
  prove.option("--match", &arguments.match, "NAME", "The event's match, if several have the source");
  prove.option("--source", &arguments.source, "NAME", "Its source").required();
  prove.option("--seq", &arguments.seq, "N", "Its seq").required();
  const Option file = prove.option("--checkpoint", &arguments.checkpoint_file, "FILE",
                                   "Prove it against the last checkpoint here");
  prove.option("--key", &arguments.key, "FILE", "Or sign a new checkpoint with this key").excludes(file);
  prove.option("-o,--output", &arguments.output, "FILE", "Write the proof here");
  prove.run([&arguments] { return as_audit([&] { prove_event(arguments); }); });

  Command check = audit.subcommand("check", "Check a proof, with no log at hand",
                                   "hindsight audit check proof.txt --verifier audit.key.pub");
  check.option("FILE", &arguments.input, "", "The proof").required();
  check.option("--verifier", &arguments.verifier, "KEY",
               "Its checkpoint must be signed by this key, or the one in this file");
  check.option("--checkpoint", &arguments.checkpoint_file, "FILE",
               "Its checkpoint must be one of those here");
  check.run([&arguments] { return as_audit([&] { check_proof(arguments); }); });
}

}  // namespace

void add_audit(Command& program) {
  Command audit = program.subcommand("audit", "Show that a log has not been changed, and who wrote what",
                                     "hindsight audit verify matches --checkpoint checkpoints.txt");
  auto& arguments = audit.arguments<AuditArguments>();
  add_checkpoint_commands(audit, arguments);
  add_proof_commands(audit, arguments);
  add_audit_questions(audit);
}

}  // namespace hindsight::cli
