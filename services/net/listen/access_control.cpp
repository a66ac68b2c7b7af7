#include "services/net/listen/access_control.hpp"

#include <spdlog/spdlog.h>
#include <zmq_addon.hpp>

#include <array>
#include <csignal>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/terminal/printable.hpp"
#include "services/net/listen/endpoint.hpp"

namespace hindsight::net {
namespace {

constexpr int kMostSockets = 4096;

const char* domain_of(Audience audience) {
  return audience == Audience::listed ? "hindsight" : "hindsight-feed";
}

}  // namespace

AccessControl::AccessControl(AccessOptions options)
    : options_(std::move(options)), context_(std::make_unique<zmq::context_t>(1, kMostSockets)) {
  if (options_.secret_key_file.empty() != options_.allow_list_file.empty()) {
    throw Error("access control needs both a secret key and an allow-list");
  }
  if (options_.secret_key_file.empty()) return;
  std::string error;
  keys_ = curve::read_key_pair(options_.secret_key_file, error);
  if (!keys_) throw Error(error);
  reload();
  // Bound before any socket listens: with no handler, ZeroMQ would admit every key.
  zmq::socket_t requests(*context_, zmq::socket_type::rep);
  requests.set(zmq::sockopt::linger, 0);
  requests.bind("inproc://zeromq.zap.01");
  thread_ = std::thread([this, requests = std::move(requests)]() mutable { run(requests); });
}

AccessControl::~AccessControl() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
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
  const std::scoped_lock lock(mutex_);
  return allow_list_;
}

bool AccessControl::reload() {
  constexpr std::size_t kMostBytes = std::size_t{16} << 20U;
  std::string text = read_small_file(options_.allow_list_file, kMostBytes);
  if (allow_list() && text == allow_list_text_) return false;
  auto list = std::make_shared<const AllowList>(AllowList::parse(text, options_.allow_list_file));
  if (list->size() == 0)
    spdlog::warn("the allow-list {} has no keys, so nobody is let in", printable(options_.allow_list_file));
  allow_list_text_ = std::move(text);
  const std::scoped_lock lock(mutex_);
  allow_list_.swap(list);
  if (list && allow_list_->drops_a_reader_of_all(*list)) ++revocations_;
  return true;
}

void AccessControl::run(zmq::socket_t& requests) {
  // A call cut short by a signal would leave the REP socket out of turn, and nobody would be let in again.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  using Clock = std::chrono::steady_clock;
  std::string last_problem;
  for (Clock::time_point reload_at; !stopping_;) {
    try {
      zmq_pollitem_t item{requests.handle(), 0, ZMQ_POLLIN, 0};
      if (zmq_poll(&item, 1, 100) > 0) answer(requests);
      if (Clock::now() < reload_at) continue;
      reload_at = Clock::now() + std::chrono::milliseconds(500);
      if (reload()) spdlog::info("the allow-list now has {} keys", allow_list()->size());
      last_problem.clear();
    } catch (const std::exception& error) {
      if (last_problem != error.what())
        spdlog::error("{}; the previous allow-list stays", printable(error.what()));
      last_problem = error.what();
    }
  }
}

// The frames are those of ZeroMQ's authentication protocol, ZAP (RFC 27).
void AccessControl::answer(zmq::socket_t& requests) const {
  constexpr std::size_t kRequestId = 1;
  constexpr std::size_t kDomain = 2;
  constexpr std::size_t kMechanism = 5;
  constexpr std::size_t kKey = 6;
  const zmq::multipart_t request(requests);
  std::array<char, 41> key{};
  if (request.size() > kKey && request.peekstr(kMechanism) == "CURVE" && request[kKey].size() == 32) {
    zmq_z85_encode(key.data(), request[kKey].data<std::uint8_t>(), request[kKey].size());
  }
  const std::shared_ptr<const AllowList> list = allow_list();
  const AllowList::Holder* holder = list->find(key.data());
  const bool admitted = holder != nullptr &&
                        (request.peekstr(kDomain) == domain_of(Audience::listed) || holder->may_read_all());
  zmq::multipart_t reply;
  for (const std::string& frame : std::array<std::string, 6>{"1.0", request.peekstr(kRequestId),
                                                             admitted ? "200" : "400", "", key.data(), ""}) {
    reply.addstr(frame);
  }
  reply.send(requests);
}

}  // namespace hindsight::net
