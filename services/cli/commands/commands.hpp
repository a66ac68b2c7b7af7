#pragma once

#include "services/cli/flags/command.hpp"

// Each is defined in the file named for its verb.
namespace hindsight::cli {

void add_audit(Command& program);
void add_audit_proofs(Command& audit);
void add_audit_questions(Command& audit);
void add_backup(Command& program);
void add_client(Command& program);
void add_cluster(Command& program);
void add_demo(Command& program);
void add_explain(Command& program);
void add_export(Command& program);
void add_hold(Command& program);
void add_import(Command& program);
void add_info(Command& program);
void add_keygen(Command& program);
void add_prune(Command& program);
void add_publish(Command& program);
void add_record(Command& program);
void add_rules(Command& program);
void add_salvage(Command& program);
void add_server(Command& program);
void add_shrink(Command& program);
void add_simulate(Command& program);
void add_state(Command& program);
void add_subscribe(Command& program);
void add_subscriptions(Command& program);
void add_ticket(Command& program);
void add_triage(Command& program);
void add_verify(Command& program);
void add_view(Command& program);

// Runs a check of the audit, to which damage is an answer and not a failure to run.
Exit as_audit(const std::function<void()>& check);

}  // namespace hindsight::cli
