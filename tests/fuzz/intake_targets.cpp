#include "tests/fuzz/intake_targets.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "services/intake/post_reader.hpp"
#include "services/net/http/async_http_server.hpp"
#include "services/net/tickets/ticket_keys.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace hindsight::fuzz {
namespace {

const net::TicketKeyPair& matchmaker() {
  static const net::TicketKeyPair kKeys = net::generate_ticket_key_pair();
  return kKeys;
}

net::Ticket sample_ticket() {
  return {.subject = "p7", .match = "m", .source = "alice", .expires = WallTime(std::chrono::years(100))};
}

class AcceptingServer final : public net::HttpHandler {
 public:
  std::optional<net::HttpResponse> screen(const net::HttpRequest& /*head*/) override { return std::nullopt; }
  void take(const net::HttpRequest& request) override { server_.respond(request.connection, {}); }
  net::HttpResponse refusal(const net::HttpRequest& /*head*/, unsigned status,
                            const std::string& reason) override {
    return {status, {}, reason};
  }

  std::uint16_t port() const {
    return HostAndPort::parse(server_.url().substr(server_.url().rfind('/') + 1), "").port;
  }

 private:
  net::ListenerMetrics unwatched_;
  net::AsyncHttpServer server_{{.address = {"127.0.0.1"}}, *this, unwatched_};
};

}  // namespace

bool run_ticket(std::string_view bytes) {
  static const net::TicketKeys kKeys = net::TicketKeys::parse(matchmaker().public_pem, "keys");
  try {
    if (net::claims_of(kKeys.verify(std::string(bytes))) == net::claims_of(sample_ticket())) return true;
  } catch (const Error&) {
    return false;
  }
  throw std::logic_error("a ticket that was never signed passed");
}

std::vector<std::string> ticket_seeds() {
  return {net::sign_ticket(sample_ticket(), matchmaker().secret_pem)};
}

bool run_claims(std::string_view bytes) {
  try {
    const net::Ticket ticket = net::read_claims(bytes);
    ticket.untimely(sample_ticket().expires);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> claims_seeds() {
  return {
      net::claims_of(sample_ticket()),
      R"({"sub":"s","match":"m","source":"a","role":"server","exp":1.5e9,"nbf":4e9,"aud":["x","hindsight"]})"};
}

// What is read must make valid batches. It is read twice, so that the second post follows the first.
bool run_post(std::string_view bytes) {
  intake::PostReader reader(true);
  storage::BatchPreparer preparer;
  for (int round = 0; round < 2; ++round) {
    try {
      intake::PostReader::Post post = reader.read(bytes);
      for (SealedBatch& batch : post.batches) preparer.prepare(std::move(batch.bytes));
      reader.begin(post, {});
      reader.finish(post, true);
    } catch (const intake::BadPost&) {
      return round != 0;
    }
  }
  return true;
}

bool run_http(std::string_view bytes) {
  static const AcceptingServer kServer;
  const sockaddr_in address{AF_INET, htons(kServer.port()), {htonl(INADDR_LOOPBACK)}, {}};
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  if (::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::logic_error("the server has stopped listening");
  ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  ::shutdown(socket, SHUT_WR);
  std::string response;
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = ::recv(socket, piece.data(), piece.size(), 0)) > 0;)
    response.append(piece.data(), static_cast<std::size_t>(size));
  ::close(socket);
  return response.find("HTTP/1.1 200") != std::string::npos;
}

std::vector<std::string> http_seeds() {
  const std::string head = "POST /v1/events?a HTTP/1.1\r\nHost: h\r\nOrigin: https://a\r\n";
  return {head + "Content-Length: 2\r\n\r\n{}" + head + "Connection: close\r\n\r\n",
          head + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"};
}

}  // namespace hindsight::fuzz
