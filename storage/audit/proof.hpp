#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/audit/checkpoint.hpp"
#include "storage/log/log_view.hpp"

namespace hindsight::storage {

// Shows, with no log at hand, that one event is among those that a checkpoint covers. The tree commits to
// whole batches, so the proof carries the event's batch. Or else it has a statement in the batch's place,
// which discloses no other event. The envelope is then proven, and the event is the signer's word.
struct Proof {
  struct Statement {
    std::string event{};      // A line of a trace.
    std::string signature{};  // Of the seq, the envelope and that line.
  };

  Seq seq = 0;
  std::string envelope{};  // Its leaf.
  std::string batch{};     // In the form that the envelope names. Empty if there is a statement.
  std::vector<Hash> path{};
  Checkpoint checkpoint{};
  std::optional<Statement> statement{};

  // Throws if the log lacks the event, or the checkpoint does not cover it.
  static Proof of(const LogView& log, SourceId source, Seq seq, Checkpoint checkpoint);
  // Throws, naming `file` and the line.
  static Proof parse(std::string_view text, std::string_view file);

  std::string to_string() const;
  // Returns the event's envelope. Throws Damage unless that hashes up to the checkpoint, and the batch holds
  // the event or the statement is of it. A statement's signature is not looked at.
  Envelope check() const;
  // These two are for a proof that has been checked. The event is a line of a trace, with no newline.
  std::string event() const;
  Payload payload() const;

  // The same, with a statement in place of its batch.
  Proof as_statement(const SigningKey& key) const;
  // These two are for a statement. The second throws Damage unless `whole` is a proof that holds, of the same
  // envelope, whose batch has the event as it was stated.
  bool is_signed_by(const VerifierKey& key) const;
  void check_against(Proof whole) const;
};

}  // namespace hindsight::storage
