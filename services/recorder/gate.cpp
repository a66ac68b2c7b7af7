#include "services/recorder/gate.hpp"

#include <arpa/inet.h>
#include <spdlog/spdlog.h>
#include <zmq_addon.hpp>

#include <array>

#include "schemas/error.hpp"
#include "schemas/file.hpp"
#include "schemas/printable.hpp"

namespace hindsight::recorder {
namespace {

constexpr int kMostSockets = 4096;

// ZeroMQ binds to addresses and interfaces, and never looks a name up.
std::string with_localhost_resolved(std::string endpoint) {
  constexpr std::string_view kLocalhost = "tcp://localhost:";
  return endpoint.starts_with(kLocalhost) ? endpoint.replace(0, kLocalhost.size(), "tcp://127.0.0.1:")
                                          : endpoint;
}

void check_port(const std::string& endpoint) {
  // ZeroMQ would wrap 70000 round to another port, and read 80x as 80.
  const std::string port = endpoint.substr(endpoint.rfind(':') + 1);
  const bool is_number =
      !port.empty() && port.size() <= 5 && port.find_first_not_of("0123456789") == std::string::npos;
  if (endpoint.starts_with("tcp://") && port != "*" && (!is_number || std::stoi(port) > 65535)) {
    throw Error("cannot listen on {}: the port must be * or a number up to 65535", endpoint);
  }
}

}  // namespace

bool is_loopback(std::string_view endpoint) {
  if (endpoint.starts_with("ipc://") || endpoint.starts_with("inproc://")) return true;
  if (!endpoint.starts_with("tcp://")) return false;
  endpoint.remove_prefix(std::string_view("tcp://").size());
  const std::string host(endpoint.substr(0, endpoint.rfind(':')));
  std::array<unsigned char, 4> address{};
  return host == "localhost" || host == "lo" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), address.data()) == 1 && address[0] == 127);
}

Gate::Gate(AccessOptions options)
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

Gate::~Gate() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

std::string Gate::listen(zmq::socket_t& socket, const std::string& endpoint) const {
  if (endpoint.find("://") == std::string::npos) {
    throw Error("cannot listen on {}: an endpoint looks like tcp://127.0.0.1:7447", in_quotes(endpoint));
  }
  check_port(endpoint);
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
      socket.set(zmq::sockopt::zap_domain, "hindsight");
    }
    socket.bind(with_localhost_resolved(endpoint));
    return socket.get(zmq::sockopt::last_endpoint);
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen on {}: {}", endpoint, error.what());
  }
}

std::shared_ptr<const AllowList> Gate::allow_list() const {
  const std::scoped_lock lock(mutex_);
  return allow_list_;
}

bool Gate::reload() {
  constexpr std::size_t kMostBytes = std::size_t{16} << 20U;
  std::string text = read_small_file(options_.allow_list_file, kMostBytes);
  if (allow_list() && text == allow_list_text_) return false;
  auto list = std::make_shared<const AllowList>(AllowList::parse(text, options_.allow_list_file));
  allow_list_text_ = std::move(text);
  const std::scoped_lock lock(mutex_);
  allow_list_ = std::move(list);
  return true;
}

void Gate::run(zmq::socket_t& requests) {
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
void Gate::answer(zmq::socket_t& requests) const {
  constexpr std::size_t kRequestId = 1;
  constexpr std::size_t kMechanism = 5;
  constexpr std::size_t kKey = 6;
  const zmq::multipart_t request(requests);
  std::array<char, 41> key{};
  if (request.size() > kKey && request.peekstr(kMechanism) == "CURVE" && request[kKey].size() == 32) {
    zmq_z85_encode(key.data(), request[kKey].data<std::uint8_t>(), request[kKey].size());
  }
  const bool listed = allow_list()->find(key.data()) != nullptr;
  zmq::multipart_t reply;
  for (const std::string& frame : std::array<std::string, 6>{"1.0", request.peekstr(kRequestId),
                                                             listed ? "200" : "400", "", key.data(), ""}) {
    reply.addstr(frame);
  }
  reply.send(requests);
}

}  // namespace hindsight::recorder
