#pragma once

#include <filesystem>

#include <hindsight/publisher.hpp>

#include "schemas/batch_tools/batching_sink.hpp"
#include "services/net/tickets/ticket_keys.hpp"
#include "storage/log/log_reader.hpp"
#include "tests/services/recorder/harness.hpp"

namespace hindsight::test {

// A recorder with CURVE on, which lists alice as a client in the cup.
class GuardedRecorder : public RecorderTest {
 protected:
  GuardedRecorder() {
    options.access = {write_file(scratch / "recorder.key", server.secret_key), scratch / "allow"};
    allow("alice " + alice.public_key + " publish:client cup-* alice\n");
  }

  void replace(const std::string& name, const std::string& content) {
    std::filesystem::rename(write_file(scratch / "next", content), scratch / name);
  }
  void allow(const std::string& lines) { replace("allow", lines); }

  void take_tickets() {
    options.access.ticket_keys_file = write_file(scratch / "ticket-keys", matchmaker.public_pem);
  }

  static net::Ticket claims(const std::string& match, const std::string& source) {
    return {.subject = "player-" + source,
            .match = match,
            .source = source,
            .expires = wall_clock_now() + std::chrono::hours(1)};
  }
  std::string signed_ticket(const net::Ticket& ticket) const {
    return net::sign_ticket(ticket, matchmaker.secret_pem);
  }

  PublisherOptions bearer_of(const std::string& ticket) const {
    return {.endpoints = {options.endpoint}, .credentials = {server.public_key}, .ticket = ticket};
  }

  std::uint64_t log_size() const { return storage::LogReader(log).view().size(); }

  curve::KeyPair server = curve::generate_key_pair();
  curve::KeyPair alice = curve::generate_key_pair();
  curve::KeyPair bob = curve::generate_key_pair();
  net::TicketKeyPair matchmaker = net::generate_ticket_key_pair();
};

// A note, and then that event.
inline SealedBatch batch_with(std::string_view match, std::string_view source, const EventBody& body) {
  SealedBatch sealed;
  BatchingSink sink(match, source, [&sealed](SealedBatch batch) { sealed = std::move(batch); });
  sink.write(event::Note{"before"});
  sink.write(body);
  sink.seal();
  return sealed;
}

}  // namespace hindsight::test
