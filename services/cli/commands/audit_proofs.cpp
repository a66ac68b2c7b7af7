#include "base/os/file.hpp"
#include "base/terminal/printable.hpp"
#include "replay/match/match.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "storage/audit/disclosure.hpp"
#include "storage/audit/trust.hpp"

namespace hindsight::cli {
namespace {

struct ProofArguments {
  std::string input;
  std::string checkpoint_file;
  std::string key;
  std::string verifier;
  std::string output;
  std::string match;
  std::string source;
  std::uint64_t seq = 0;
  bool statement = false;
  std::string against;
};

storage::SourceId source_to_prove(const storage::LogView& log, const ProofArguments& arguments) {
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

// Every name is given, since one that is left out would be disclosed unawares.
void note_names(const char* kind, const std::map<std::string, std::uint64_t>& counts) {
  std::string names;
  for (const auto& [name, events] : counts)
    names += fmt::format("{}{} ({})", names.empty() ? "" : ", ", in_quotes(name), events);
  if (!names.empty()) print_note(fmt::format("they name these {}: {}", kind, names));
}

void warn_of_disclosure(const storage::Proof& proof) {
  const storage::Disclosure disclosure = storage::disclosure_of(proof);
  if (disclosure.other_events == 0) return;
  const storage::Envelope envelope = proof.check();
  print_warning(fmt::format(
      "the proof has events #{} to #{} of source {}, and so discloses {} more; --statement discloses only "
      "the one",
      envelope.first_seq, envelope.last_seq, in_quotes(envelope.source), disclosure.other_events));
  note_names("clients", disclosure.clients);
  note_names("actors", disclosure.actors);
}

void prove_event(const ProofArguments& arguments) {
  if (!arguments.statement && !arguments.key.empty() && !arguments.checkpoint_file.empty())
    throw Error("--key excludes --checkpoint, unless it signs a --statement");
  const std::optional<storage::SigningKey> key = read_signing_key(arguments.key);
  if (arguments.statement && !key) throw Error("--statement needs a --key to sign it");
  const storage::LogReader log(arguments.input);
  const storage::Checkpoint checkpoint = arguments.checkpoint_file.empty()
                                             ? storage::make_checkpoint(log, key)
                                             : storage::read_checkpoints(arguments.checkpoint_file).back();
  if (arguments.statement && !checkpoint.is_signed_by(key->verifier()))
    throw Error("the last checkpoint in {} is not signed by that key, so nobody could check the statement",
                arguments.checkpoint_file);
  const auto proof =
      storage::Proof::of(log.view(), source_to_prove(log.view(), arguments), arguments.seq, checkpoint);
  Output(arguments.output, {arguments.input, arguments.checkpoint_file, arguments.key})
      .write((arguments.statement ? proof.as_statement(*key) : proof).to_string());
  if (!arguments.statement) warn_of_disclosure(proof);
}

storage::Proof read_proof(const std::string& file) {
  constexpr std::size_t kMostProofBytes = std::size_t{2} << 20U;
  return storage::Proof::parse(read_small_file(file, kMostProofBytes), file);
}

// What kind of proof was checked, and so what is known of the event.
const char* kind_checked(const storage::Proof& proof, const ProofArguments& arguments) {
  if (!proof.statement)
    return "ok: this is a proof with the event's batch, so the tree vouches for the event";
  if (arguments.against.empty())
    return "ok: this is a signed statement: the tree vouches for the envelope, and only the signer for the "
           "event";
  return "ok: this is a statement, and the batch bears it out, so the tree vouches for the event";
}

void check_proof(const ProofArguments& arguments) {
  const storage::Proof proof = read_proof(arguments.input);
  const storage::Trust trust(arguments.checkpoint_file, read_verifier_key(arguments.verifier));
  if (!proof.statement && !arguments.against.empty())
    throw Error("--against is for a statement, and {} has its own batch", arguments.input);
  if (proof.statement && !trust.has_key() && arguments.against.empty())
    throw Error("{} is a statement, which shows nothing without --verifier or --against", arguments.input);
  const storage::Envelope envelope = trust.check(proof);
  if (!arguments.against.empty()) proof.check_against(read_proof(arguments.against));
  print(fmt::format(
      "{}\nok: this event is at position {} of {} in {}, received at {} from {}\n{}\n",
      kind_checked(proof, arguments), envelope.position, proof.checkpoint.size,
      printable(proof.checkpoint.origin), format_timestamp(envelope.receipt.time),
      envelope.receipt.sender.empty() ? "a sender with no key" : in_quotes(envelope.receipt.sender),
      proof.event()));
  if (!trust.has_key() && !trust.covered_size())
    print_note("with no --verifier or --checkpoint, anyone could have made this proof");
}

}  // namespace

void add_audit_proofs(Command& audit) {
  auto& arguments = audit.arguments<ProofArguments>();
  Command prove = audit.subcommand(
      "prove", "Write a proof that an event is in the log",
      "hindsight audit prove matches --match final --source alice --seq 7 --key audit.key -o proof.txt");
  prove.option("DIR", &arguments.input, "", "The log").required();
  prove.option("--match", &arguments.match, "NAME", "The event's match, if several have the source");
  prove.option("--source", &arguments.source, "NAME", "Its source").required();
  prove.option("--seq", &arguments.seq, "N", "Its seq").required();
  prove.option("--checkpoint", &arguments.checkpoint_file, "FILE",
               "Prove it against the last checkpoint here");
  prove.option("--key", &arguments.key, "FILE", "Or sign a new checkpoint with this key");
  prove.flag("--statement", &arguments.statement,
             "Disclose no other event: sign a statement of this one with --key, in place of its batch");
  prove.option("-o,--output", &arguments.output, "FILE", "Write the proof here");
  prove.run([&arguments] { return as_audit([&] { prove_event(arguments); }); });

  Command check = audit.subcommand("check", "Check a proof or a statement, with no log at hand",
                                   "hindsight audit check proof.txt --verifier audit.key.pub");
  check.option("FILE", &arguments.input, "", "The proof or statement").required();
  check.option("--verifier", &arguments.verifier, "KEY",
               "It must be signed by this key, or the one in this file");
  check.option("--checkpoint", &arguments.checkpoint_file, "FILE",
               "Its checkpoint must be one of those here");
  check.option("--against", &arguments.against, "FILE", "Hold a statement against the batch in this proof");
  check.run([&arguments] { return as_audit([&] { check_proof(arguments); }); });
}

}  // namespace hindsight::cli
