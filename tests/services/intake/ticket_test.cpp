#include <atomic>

#include "tests/services/intake/guarded_recorder.hpp"
#include "tests/support/program.hpp"

// Tickets from another library, and with other algorithms, are tried in tests/python/test_tickets.py.
namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Tickets : public GuardedRecorder {
 protected:
  Tickets() { take_tickets(); }

  // On a new connection, with a key that is on no list.
  std::string offer(const SealedBatch& batch, const std::string& ticket) const {
    return RawPeer(options.endpoint, {server.public_key, bob}).offer(batch, ticket);
  }
};

TEST_F(Tickets, AdmitTwoThousandPlayersWithNoFileChangedAndNoFirstBatchLost) {
  constexpr int kPlayers = 2000;
  options.access.allow_list_file.clear();
  options.feed.verify = false;
  start();
  std::atomic<int> next = 0;
  const auto play_in_turn = [&] {
    for (int player = next++; player < kPlayers; player = next++) {
      const net::Ticket ticket = claims(fmt::format("m{}", player / 10), fmt::format("p{}", player));
      const auto publisher = Publisher::create(bearer_of(signed_ticket(ticket)));
      publisher->open_source({.match = ticket.match, .name = ticket.source})->write(event::Note{"hello"});
      EXPECT_EQ(publisher->flush(120s).problem, "");
    }
  };
  {
    std::vector<std::jthread> machines(50);
    for (std::jthread& machine : machines) machine = std::jthread(play_in_turn);
  }
  const std::string stored = run_hindsight({"export", log}).out;
  EXPECT_EQ(std::ranges::count(stored, '\n'), 3 * kPlayers);  // A start, a note and a stop.
}

TEST_F(Tickets, AdmitOneSourceOfOneMatchInOneRoleAndStoreTheSubject) {
  start();
  const std::string ticket = signed_ticket(claims("m", "carol"));
  EXPECT_EQ(offer(notes("m", "carol~1f~2", 1, 1), ticket), "ok");
  EXPECT_THAT(offer(notes("m", "carola", 1, 1), ticket), HasSubstr("forbidden"));
  EXPECT_EQ(offer(notes("other", "carol", 1, 1), ticket),
            R"(forbidden: the ticket is for "carol" in match "m", not "carol" in match "other")");
  EXPECT_THAT(offer(notes("m", "dave", 1, 1), ticket), HasSubstr(R"(not "dave" in match "m")"));
  const SealedBatch as_server = batch_with("m", "carol", event::SourceStarted{.role = Role::server});
  EXPECT_THAT(offer(as_server, ticket), HasSubstr("forbidden: this ticket is a client's"));
  EXPECT_EQ(log_size(), 1);
  EXPECT_EQ(stored_envelope(log, 0).receipt.sender, "player-carol");

  net::Ticket hosts = claims("m", "carol");
  hosts.role = Role::server;
  EXPECT_EQ(offer(as_server, signed_ticket(hosts)), "ok");
}

TEST_F(Tickets, HaveNoPatterns) {
  start();
  EXPECT_THAT(offer(notes("m", "dave", 1, 1), signed_ticket(claims("*", "*"))), HasSubstr("forbidden"));
}

TEST_F(Tickets, StopHoldingOnAnOpenConnectionOnceTheyExpire) {
  start();
  net::Ticket brief = claims("m", "carol");
  brief.expires = wall_clock_now() + 1s;
  const std::string ticket = signed_ticket(brief);
  RawPeer peer(options.endpoint, {server.public_key, bob});
  EXPECT_TRUE(eventually([&] {
    return peer.offer(notes("m", "carol", 1, 1), ticket).starts_with("forbidden: the ticket expired at 2");
  }));
}

TEST_F(Tickets, AreRefusedIfAlteredOrSignedByAStranger) {
  start();
  const std::string own = signed_ticket(claims("m", "carol"));
  const std::string other = signed_ticket(claims("m", "dave"));
  const std::string altered = other.substr(0, other.rfind('.')) + own.substr(own.rfind('.'));
  const std::string strangers =
      net::sign_ticket(claims("m", "dave"), net::generate_ticket_key_pair().secret_pem);
  for (const std::string& ticket : {altered, strangers})
    EXPECT_THAT(offer(notes("m", "dave", 1, 1), ticket),
                HasSubstr("forbidden: the ticket's signature is wrong"));
  EXPECT_EQ(offer(notes("m", "dave", 1, 1), "password"), "forbidden: the ticket is not a JWT");
  EXPECT_THAT(offer(notes("m", "dave", 1, 1), "a.b.c"), HasSubstr("cannot be read"));
  EXPECT_THAT(offer(notes("m", "dave", 1, 1), std::string(9000, 'a')), HasSubstr("longer than"));
  EXPECT_EQ(log_size(), 0);
}

TEST_F(Tickets, AConnectionThatShowedABadOneIsHeardAgainLater) {
  start();
  RawPeer peer(options.endpoint, {server.public_key, bob});
  const SealedBatch batch = notes("m", "carol", 1, 1);
  const std::string good = signed_ticket(claims("m", "carol"));
  EXPECT_THAT(peer.offer(batch, "a.b.c"), HasSubstr("forbidden"));
  EXPECT_TRUE(eventually([&] {
    const std::string answer = peer.offer(batch, good);
    EXPECT_THAT(answer, testing::AnyOf("ok", testing::StartsWith("over_limit")));
    return answer == "ok";
  }));
}

TEST_F(Tickets, ANewKeyHoldsAtOnceAndARetiredOneEndsItsTickets) {
  start();
  const net::TicketKeyPair next = net::generate_ticket_key_pair();
  const std::string old_ticket = signed_ticket(claims("m", "carol"));
  const std::string new_ticket = net::sign_ticket(claims("m", "carol"), next.secret_pem);
  const SealedBatch batch = notes("m", "carol", 1, 1);
  replace("ticket-keys",
          "\xEF\xBB\xBF# This month's.\r\n" + matchmaker.public_pem + "\r\n" + next.public_pem);
  EXPECT_EQ(offer(batch, new_ticket), "ok");
  EXPECT_EQ(offer(batch, old_ticket), "ok");
  replace("ticket-keys", "half written");
  EXPECT_THAT(offer(batch, "a.b.c"), HasSubstr("forbidden"));  // Which has the file read again.
  EXPECT_EQ(offer(batch, old_ticket), "ok");
  replace("ticket-keys", next.public_pem);
  EXPECT_TRUE(eventually([&] { return offer(batch, old_ticket).starts_with("forbidden"); }));
  EXPECT_EQ(offer(batch, new_ticket), "ok");
}

TEST_F(Tickets, AFileOfKeysWithAMistakeIsNamedAndNoSecretIsQuoted) {
  const auto error = [](const std::string& pem) {
    return error_of([&] { net::TicketKeys::parse(pem, "keys"); });
  };
  EXPECT_EQ(error(matchmaker.public_pem + matchmaker.secret_pem),
            "keys: key 2: it is not a PUBLIC KEY; openssl pkey -pubout gives that of a secret key");
  EXPECT_EQ(error(matchmaker.public_pem.substr(0, 80)), "keys: key 1: it is damaged");
  EXPECT_THAT(error(R"({"keys":[]})"), HasSubstr("keys has no key in it"));
}

TEST_F(Tickets, LeaveListedKeysAsTheyWereAndAnUnlistedOneWaiting) {
  start();
  EXPECT_EQ(RawPeer(options.endpoint, {server.public_key, alice}).offer(notes("cup-1", "alice", 1, 1)), "ok");
  EXPECT_THAT(offer(notes("cup-1", "bob", 1, 1), {}), HasSubstr("unlisted: there is no ticket"));
  EXPECT_FALSE(ingest::Refusal{.kind = ingest::RefusalKind::unlisted}.is_final());
  const Ran reading =
      run_hindsight({"subscribe", options.endpoint, "--no-follow", "--server-key", server.public_key, "--key",
                     write_file(scratch / "bob.key", bob.secret_key)});
  EXPECT_EQ(reading.status, 2);
  EXPECT_EQ(reading.out, "");
}

TEST_F(Tickets, OneOpensOnlySoManySources) {
  start();
  const std::string ticket = signed_ticket(claims("m", "carol"));
  RawPeer peer(options.endpoint, {server.public_key, bob});
  for (std::size_t run = 0; run < intake::Quotas::kMostSourcesOfATicket; ++run)
    ASSERT_EQ(peer.offer(notes("m", fmt::format("carol~{}", run), 1, 1), ticket), "ok");
  EXPECT_THAT(peer.offer(notes("m", "carol~more", 1, 1), ticket), HasSubstr("at most 64 sources"));
  EXPECT_EQ(peer.offer(notes("m", "carol~0", 2, 2), ticket), "ok");
}

TEST_F(Tickets, WhatWasSpooledGoesWithTheTicketOfItsOwnMatch) {
  start();
  stop();
  const auto play = [&](const std::string& match) {
    PublisherOptions spooling = bearer_of(signed_ticket(claims(match, "carol")));
    spooling.spool_directory = scratch / "spool";
    spooling.linger = {};
    auto publisher = Publisher::create(spooling);
    publisher->open_source({.match = match, .name = "carol"});
    return publisher;
  };
  play("first");
  start();
  EXPECT_EQ(play("second")->flush(60s).problem, "");
  EXPECT_THAT(storage::LogReader(log).view().matches(), testing::UnorderedElementsAre("first", "second"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "spool"));
}

TEST_F(Tickets, AreNeverSentInTheClear) {
  std::string error;
  EXPECT_EQ(Publisher::create({.ticket = signed_ticket(claims("m", "carol"))}, &error), nullptr);
  EXPECT_THAT(error, HasSubstr("only sent encrypted"));
}

TEST_F(Tickets, APublisherIsToldIfNoneAreTaken) {
  options.access.ticket_keys_file.clear();
  start();
  const std::string ticket = signed_ticket(claims("cup-1", "alice"));
  EXPECT_THAT(
      RawPeer(options.endpoint, {server.public_key, alice}).offer(notes("cup-1", "alice", 1, 1), ticket),
      HasSubstr("tickets are not taken here"));
  EXPECT_THAT(RawPeer(options.endpoint, {server.public_key, bob}).connection().problem(),
              HasSubstr("no tickets are taken"));
}

}  // namespace
}  // namespace hindsight::test
