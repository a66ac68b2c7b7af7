#include "base/terminal/printable.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "storage/audit/base64.hpp"
#include "storage/audit/trust.hpp"
#include "storage/bytes/damage.hpp"

namespace hindsight::cli {
namespace {

struct AuditArguments {
  std::string input;
  std::string checkpoint_file;
  std::string key;
  std::string verifier;
  std::string output;
  std::string name = "hindsight";

  storage::Trust trust() const { return {checkpoint_file, read_verifier_key(verifier)}; }
};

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

}  // namespace

Exit as_audit(const std::function<void()>& check) {
  try {
    check();
    return Exit::ok;
  } catch (const storage::Damage& damage) {
    print("FAILED: " + printable(damage.what()) + '\n');
    return Exit::findings;
  }
}

void add_audit(Command& program) {
  Command audit = program.subcommand("audit", "Show that a log has not been changed, and who wrote what",
                                     "hindsight audit verify matches --checkpoint checkpoints.txt");
  auto& arguments = audit.arguments<AuditArguments>();
  add_checkpoint_commands(audit, arguments);
  add_audit_proofs(audit);
  add_audit_questions(audit);
}

}  // namespace hindsight::cli
