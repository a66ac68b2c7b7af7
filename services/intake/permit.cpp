#include "services/intake/permit.hpp"

#include "base/terminal/printable.hpp"
#include "schemas/events/event_writer.hpp"
#include "services/intake/refused.hpp"

namespace hindsight::intake {
namespace {

using ingest::RefusalKind;

// A server is trusted with any event, so long as it does not call itself a client.
bool is_open_to(Role role, const EventBody& body) {
  if (const auto* started = std::get_if<event::SourceStarted>(&body)) return started->role == role;
  return role == Role::server ||
         (writer_of(body) != Role::server && !std::holds_alternative<event::BatchRefused>(body));
}

}  // namespace

bool Permit::may(Role role, const BatchHeader& batch) const {
  if (ticket) {
    return ticket->role == role && ticket->match == batch.match &&
           (batch.source == ticket->source || batch.source.starts_with(ticket->source + '~'));
  }
  const net::Right right = role == Role::server ? net::Right::publish_server : net::Right::publish_client;
  return !holder || holder->may(right, batch.match, batch.source);
}

bool Permit::is_a_servers() const {
  return ticket ? ticket->role == Role::server : holder && holder->has(net::Right::publish_server);
}

Permit Permits::by_ticket(net::Sender& sender, const std::string& jwt, const std::string& connection) {
  sender.public_key.clear();  // A ticket's bearer makes one up.
  std::shared_ptr<const net::Ticket> ticket = tickets_.check(jwt, connection);
  sender.name = ticket->subject;
  if (const auto reason = ticket->untimely(wall_clock_now()))
    throw Refused(RefusalKind::forbidden, "{}", *reason);
  // A signature can be respelt, so the claims name the account. The lengths keep them from running together.
  std::string account =
      fmt::format("ticket {} {} {} {}{}{}", ticket->expires.time_since_epoch().count(), ticket->match.size(),
                  ticket->source.size(), ticket->match, ticket->source, ticket->subject);
  return {.account = std::move(account), .ticket = std::move(ticket)};
}

std::shared_ptr<const net::AllowList::Holder> Permits::holder_of(const net::Sender& sender) const {
  const std::shared_ptr<const net::AllowList> list = access_->allow_list();
  const net::AllowList::Holder* holder = list->find(sender.public_key);
  if (holder == nullptr) return nullptr;
  return {list, holder};
}

Permit Permits::by_key(net::Sender& sender, const std::string& connection) const {
  if (!access_->allow_list()) return {.account = connection};
  Permit permit{.account = sender.public_key, .holder = holder_of(sender)};
  if (!permit.holder) {
    access_->refresh();
    permit.holder = holder_of(sender);
  }
  // Where tickets are taken, a key that is yet to be listed gets past the handshake, and must keep its
  // batches.
  if (!permit.holder && access_->ticket_keys())
    throw Refused(RefusalKind::unlisted, "there is no ticket, and this key is not on the allow-list");
  if (!permit.holder) throw Refused(RefusalKind::forbidden, "this key is no longer on the allow-list");
  sender.name = permit.holder->name;
  return permit;
}

void Permits::check(const Permit& permit, const net::Sender& sender, const storage::PreparedBatch& batch) {
  std::string reason = objection(permit, batch);
  if (!reason.empty() && permit.holder) {
    access_->refresh();  // The grant may have been added a moment ago.
    if (auto holder = holder_of(sender); holder && holder != permit.holder)
      reason = objection({.holder = std::move(holder)}, batch);
  }
  if (!reason.empty()) throw Refused(RefusalKind::forbidden, "{}", reason);
}

// Why the permit does not cover the batch. Empty if it does.
std::string Permits::objection(const Permit& permit, const storage::PreparedBatch& batch) {
  const BatchHeader& header = batch.header;
  const bool as_client = permit.may(Role::client, header);
  const bool as_server = permit.may(Role::server, header);
  if (as_client && as_server) return {};
  if (!as_client && !as_server) {
    const std::string wanted =
        fmt::format("{} in match {}", in_quotes(header.source), in_quotes(header.match));
    if (!permit.ticket) return "this key may not publish as " + wanted;
    return fmt::format("the ticket is for {} in match {}, not {}", in_quotes(permit.ticket->source),
                       in_quotes(permit.ticket->match), wanted);
  }
  constexpr std::size_t kNamesKept = 4096;
  if (names_.size() > kNamesKept) names_ = Names();
  reader_.open(batch.sent);
  // Events are read as replay will read them, since one that is sent as unknown may turn out to be a
  // server's.
  while (const Event* event = reader_.next()) {
    if (is_open_to(as_server ? Role::server : Role::client, event->body)) continue;
    return fmt::format("this {} is a {}'s, and event #{} of {}, {}, is a {}'s",
                       permit.ticket ? "ticket" : "key", as_server ? "server" : "client", event->seq,
                       in_quotes(header.source), type_name(event->body), as_server ? "client" : "server");
  }
  return {};
}

}  // namespace hindsight::intake
