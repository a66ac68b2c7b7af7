#include "services/net/listen/access_control.hpp"

#include <spdlog/spdlog.h>
#include <zmq_addon.hpp>

#include <array>
#include <csignal>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/net/listen/endpoint.hpp"
#include "services/net/listen/refusal_log.hpp"
#include "services/net/listen/watched_file.hpp"

namespace hindsight::net {
namespace {

constexpr int kMostSockets = 4096;

const char* domain_of(Audience audience) {
  return audience == Audience::checked ? "hindsight" : "hindsight-feed";
}

}  // namespace

AccessControl::AccessControl(AccessOptions options, ListenerMetrics& metrics)
    : options_(std::move(options)),
      metrics_(&metrics),
      context_(std::make_unique<zmq::context_t>(1, kMostSockets)),
      refusals_(std::make_unique<RefusalLog>([](const std::string& line) { spdlog::warn("{}", line); })) {
  const bool has_list = !options_.allow_list_file.empty();
  const bool takes_tickets = !options_.ticket_keys_file.empty();
  if (options_.secret_key_file.empty() ? has_list : !has_list && !takes_tickets)
    throw Error("access control needs both a secret key and an allow-list, or keys for tickets");
  if (!options_.secret_key_file.empty()) {
    std::string error;
    keys_ = curve::read_key_pair(options_.secret_key_file, error);
    if (!keys_) throw Error(error);
  }
  if (has_list) {
    allow_list_ = std::make_unique<WatchedFile<AllowList>>(
        options_.allow_list_file, std::bind_front(&AccessControl::on_allow_list, this));
  }
  if (takes_tickets) {
    ticket_keys_ = std::make_unique<WatchedFile<TicketKeys>>(
        options_.ticket_keys_file, [](const TicketKeys& keys, const TicketKeys* before) {
          if (before != nullptr) spdlog::info("tickets are now checked against {} keys", keys.size());
        });
  }
  // Bound before any socket listens: with no handler, ZeroMQ would admit every key.
  zmq::socket_t requests(*context_, zmq::socket_type::rep);
  requests.set(zmq::sockopt::linger, 0);
  if (keys_) requests.bind("inproc://zeromq.zap.01");
  thread_ = std::thread([this, requests = std::move(requests)]() mutable { run(requests); });
}

AccessControl::~AccessControl() {
  stopping_ = true;
  thread_.join();
}

std::string AccessControl::listen(zmq::socket_t& socket, const std::string& endpoint,
                                  Audience audience) const {
  const std::string address = bindable(endpoint);
  if (!keys_ && !options_.insecure && !is_loopback(endpoint)) {
    throw Error(
        "{} can be reached from other machines: give --key and --allow, or --insecure to let anyone in",
        endpoint);
  }
  try {
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::backlog, 4096);
    socket.set(zmq::sockopt::handshake_ivl, 10'000);
    socket.set(zmq::sockopt::tcp_keepalive, 1);
    socket.set(zmq::sockopt::ipv6, endpoint.find('[') != std::string::npos);
    if (keys_) {
      socket.set(zmq::sockopt::curve_server, true);
      socket.set(zmq::sockopt::curve_secretkey, keys_->secret_key);
      socket.set(zmq::sockopt::zap_domain, domain_of(audience));
    }
    socket.bind(address);
    return socket.get(zmq::sockopt::last_endpoint);
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen on {}: {}", endpoint, error.what());
  }
}

std::shared_ptr<const AllowList> AccessControl::allow_list() const {
  static const auto kNobody = std::make_shared<const AllowList>();
  if (allow_list_) return allow_list_->content();
  return keys_ ? kNobody : nullptr;
}

std::shared_ptr<const TicketKeys> AccessControl::ticket_keys() const {
  return ticket_keys_ ? ticket_keys_->content() : nullptr;
}

void AccessControl::refresh() const {
  if (allow_list_) allow_list_->reload_if_touched();
  if (ticket_keys_) ticket_keys_->reload_if_touched();
}

void AccessControl::note_refusal(const Sender& sender, std::string_view kind, std::string_view reason) const {
  const bool is_guarded = keys_ || ticket_keys_;
  metrics_->count_refusal(kind,
                          sender.name.empty() && is_guarded ? "(unknown)" : std::string_view(sender.name));
  if (kind == "unavailable") return;  // That is our own fault, which is logged where it is found.
  std::string who = in_quotes(sender.name);
  if (sender.name.empty()) {
    who = sender.public_key.empty() ? "a peer" : "the key " + sender.public_key;
    if (!sender.address.empty()) who += " at " + printable(sender.address);
  }
  refusals_->add(who, kind, reason, RefusalLog::Clock::now());
}

void AccessControl::on_allow_list(const AllowList& list, const AllowList* before) {
  if (before != nullptr) spdlog::info("the allow-list now has {} keys", list.size());
  if (before != nullptr && list.drops_a_reader_of_all(*before)) ++revocations_;
  const std::string file = printable(options_.allow_list_file);
  if (list.size() == 0) spdlog::warn("the allow-list {} has no keys, so nobody is let in by it", file);
  const std::vector<std::string>& plain = list.plain_publishers();
  if (plain.empty() || (before != nullptr && before->plain_publishers() == plain)) return;
  spdlog::warn(
      "the allow-list {} gives {}{} a plain \"publish\", which lets a player write a server's events: make "
      "it "
      "publish:client or publish:server",
      file, in_quotes(plain.front()), plain.size() == 1 ? "" : fmt::format(" and {} more", plain.size() - 1));
}

void AccessControl::run(zmq::socket_t& requests) {
  // A call cut short by a signal would leave the REP socket out of turn, and nobody would be let in again.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point reload_at; !stopping_;) {
    zmq_pollitem_t item{requests.handle(), 0, ZMQ_POLLIN, 0};
    try {
      if (zmq_poll(&item, 1, 20) > 0) answer(requests);
    } catch (const zmq::error_t& error) {
      spdlog::error("cannot check a peer's key: {}", error.what());
    }
    if (Clock::now() < reload_at) continue;
    reload_at = Clock::now() + std::chrono::milliseconds(500);
    if (allow_list_) allow_list_->reload();
    if (ticket_keys_) ticket_keys_->reload();
    refusals_->tick(Clock::now());
  }
}

// The frames are those of ZeroMQ's authentication protocol, ZAP (RFC 27).
void AccessControl::answer(zmq::socket_t& requests) const {
  constexpr std::size_t kRequestId = 1;
  constexpr std::size_t kDomain = 2;
  constexpr std::size_t kAddress = 3;
  constexpr std::size_t kMechanism = 5;
  constexpr std::size_t kKey = 6;
  const zmq::multipart_t request(requests);
  std::array<char, 41> key{};
  const bool is_curve =
      request.size() > kKey && request.peekstr(kMechanism) == "CURVE" && request[kKey].size() == 32;
  if (is_curve) zmq_z85_encode(key.data(), request[kKey].data<std::uint8_t>(), request[kKey].size());
  const bool admitted =
      is_curve && admits({.address = request.peekstr(kAddress), .public_key = key.data()},
                         request.peekstr(kDomain) == domain_of(Audience::checked) ? Audience::checked
                                                                                  : Audience::readers_of_all);
  zmq::multipart_t reply;
  for (const std::string& frame : std::array<std::string, 6>{"1.0", request.peekstr(kRequestId),
                                                             admitted ? "200" : "400", "", key.data(), ""}) {
    reply.addstr(frame);
  }
  reply.send(requests);
}

bool AccessControl::admits(const Sender& peer, Audience audience) const {
  // A ticket comes with the first offer, after the handshake.
  if (ticket_keys_ && audience == Audience::checked) return true;
  refresh();
  const std::shared_ptr<const AllowList> list = allow_list();
  const AllowList::Holder* holder = list->find(peer.public_key);
  if (holder == nullptr) {
    note_refusal(peer, "unlisted", "it is not on the allow-list");
    return false;
  }
  if (audience == Audience::checked || holder->may_read_all()) return true;
  note_refusal({holder->name}, "subscription", "the plain feed is only for keys that may read everything");
  return false;
}

}  // namespace hindsight::net
