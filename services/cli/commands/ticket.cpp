#include "base/text/keyword.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/net/listen/private_file.hpp"
#include "services/net/tickets/ticket_keys.hpp"

namespace hindsight::cli {
namespace {

void add_ticket_keygen(Command& parent) {
  Command command = parent.subcommand("keygen", "Make a key to sign tickets with, for ES256",
                                      "hindsight ticket keygen -o matchmaker.key");
  auto& path = command.arguments<std::string>();
  command
      .option("-o,--output", &path, "FILE",
              "For the secret half. The public one, for --ticket-keys, goes in FILE.pub")
      .required();
  command.run([&path] {
    const net::TicketKeyPair keys = net::generate_ticket_key_pair();
    write_key_files(path, std::string(trimmed(keys.secret_pem)), std::string(trimmed(keys.public_pem)));
    print(keys.public_pem);
    return Exit::ok;
  });
}

void add_ticket_sign(Command& parent) {
  struct Arguments {
    std::string key_file;
    net::Ticket ticket;
    std::string role = "client";
    std::string valid_for = "2h";
  };
  Command command =
      parent.subcommand("sign", "Print a ticket, as a matchmaker would make it",
                        "hindsight ticket sign --key matchmaker.key --match cup-1 --source alice");
  auto& arguments = command.arguments<Arguments>();
  command.option("--key", &arguments.key_file, "FILE", "The secret key, from ticket keygen").required();
  command.option("--match", &arguments.ticket.match, "NAME", "The one match that it admits").required();
  command.option("--source", &arguments.ticket.source, "NAME", "The one source, with any suffix").required();
  command.option("--role", &arguments.role, "ROLE", "Whose events it admits").one_of({"client", "server"});
  command.option("--subject", &arguments.ticket.subject, "NAME",
                 "What is stored as the sender. The source by default");
  command.option("--valid-for", &arguments.valid_for, "AGE", "How long until it expires");
  command.run([&arguments] {
    net::Ticket ticket = arguments.ticket;
    if (ticket.subject.empty()) ticket.subject = ticket.source;
    ticket.role = arguments.role == "server" ? Role::server : Role::client;
    ticket.expires = wall_clock_now() + parse_age_flag("--valid-for", arguments.valid_for);
    print(net::sign_ticket(ticket, net::read_private_text(arguments.key_file)) + '\n');
    return Exit::ok;
  });
}

}  // namespace

void add_ticket(Command& program) {
  Command parent = program.subcommand("ticket", "Make the tickets that admit players, to try them",
                                      "hindsight ticket keygen -o matchmaker.key");
  add_ticket_keygen(parent);
  add_ticket_sign(parent);
}

}  // namespace hindsight::cli
