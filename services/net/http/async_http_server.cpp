#include "services/net/http/async_http_server.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <spdlog/spdlog.h>

#include <thread>
#include <unordered_map>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "services/net/listen/descriptor_reserve.hpp"
#include "services/net/listen/private_file.hpp"

namespace hindsight::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t kMostConnections = 16384;
constexpr std::uint32_t kMostHeaderBytes = 16384;
constexpr std::size_t kMostBytesBeingRead = std::size_t{256} << 20U;
// A body up to this size is read even past that limit, so that large ones cannot shut out a game's usual
// posts.
constexpr std::size_t kSmallBodyBytes = std::size_t{64} << 10U;
constexpr std::chrono::seconds kHeaderTime(30);  // Which is also how long a connection may be idle.
constexpr std::chrono::seconds kBodyTime(60);
constexpr std::chrono::seconds kDrainTime(5);

asio::ssl::context tls_context(const AsyncHttpServer::Options& options) {
  const std::string key = read_private_text(options.certificate_key_file);
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_password_callback(
      [](std::size_t, asio::ssl::context::password_purpose) { return std::string(); });
  error_code failure;
  std::ignore = context.use_certificate_chain_file(options.certificate_file, failure);
  if (failure) throw Error("{} cannot be read as a certificate in PEM", options.certificate_file);
  std::ignore = context.use_private_key(asio::buffer(key), asio::ssl::context::pem, failure);
  if (failure || SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw Error("{} is not the unencrypted key of the certificate {}", options.certificate_key_file,
                options.certificate_file);
  }
  return context;
}

}  // namespace

struct AsyncHttpServer::State {
  void accept();
  void on_accepted(error_code failure, Tcp::socket socket);

  HttpHandler* handler = nullptr;
  ListenerMetrics* metrics = nullptr;
  std::string url;
  std::size_t connections = 0;
  std::uint64_t last_connection = 0;
  std::size_t bytes_being_read = 0;
  std::size_t responses_being_written = 0;
  DescriptorReserve reserve;
  std::optional<asio::ssl::context> tls;

  // Connections end when this does, and use all that is above.
  asio::io_context io{1};
  Tcp::acceptor acceptor{io};
  asio::steady_timer accept_pause{io};
  std::unordered_map<std::uint64_t, std::shared_ptr<Connection>> awaiting_response;
  std::thread thread;
};

// It lives for as long as it has a read or write under way, or awaits the handler's response.
class AsyncHttpServer::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(State& server, Tcp::socket socket, std::string address)
      : server_(&server),
        tcp_(std::move(socket)),
        id_(++server.last_connection),
        address_(std::move(address)) {
    ++server.connections;
    server.metrics->count_connections("http", 1);
  }
  Connection(Connection&&) = delete;
  ~Connection() {
    server_->bytes_being_read -= bytes_being_read_;
    --server_->connections;
    server_->metrics->count_connections("http", -1);
  }

  void start() {
    if (!server_->tls) return read_head();
    tls_.emplace(tcp_, *server_->tls);
    tcp_.expires_after(kHeaderTime);
    tls_->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](error_code failure) {
      if (!failure) self->read_head();
    });
  }

  void respond(const HttpResponse& response) {
    const bool stays_open = parser_->is_done() && parser_->get().keep_alive() && response.status != 411;
    take_body();
    const std::string_view phrase = http::obsolete_reason(http::int_to_status(response.status));
    outgoing_ = fmt::format("HTTP/1.1 {} {}\r\nConnection: {}\r\n", response.status, phrase,
                            stays_open ? "keep-alive" : "close");
    for (const auto& [name, value] : response.headers) outgoing_ += fmt::format("{}: {}\r\n", name, value);
    outgoing_ += fmt::format("Content-Length: {}\r\n\r\n", response.body.size());
    if (request_.method != "HEAD") outgoing_ += response.body;
    ++server_->responses_being_written;
    write(stays_open ? &Connection::on_responded : &Connection::on_responded_for_good);
  }

 private:
  using Step = void (Connection::*)(error_code);
  // One type for every completion, so that the library's operations are compiled once.
  using Completion = std::function<void(error_code, std::size_t)>;

  Completion then(Step step) {
    return [self = shared_from_this(), step](error_code failure, std::size_t) { (*self.*step)(failure); };
  }

  std::string take_body() {
    server_->bytes_being_read -= std::exchange(bytes_being_read_, 0);
    return std::move(parser_->get().body());
  }

  void write(Step next) {
    tcp_.expires_after(kHeaderTime);
    tls_ ? asio::async_write(*tls_, asio::buffer(outgoing_), then(next))
         : asio::async_write(tcp_, asio::buffer(outgoing_), then(next));
  }

  void read_some(Step next) {
    tls_ ? http::async_read_some(*tls_, incoming_, *parser_, then(next))
         : http::async_read_some(tcp_, incoming_, *parser_, then(next));
  }

  void read_head() {
    request_ = {.connection = id_, .address = address_};
    parser_.emplace();
    parser_->header_limit(kMostHeaderBytes);
    // The stated length is checked below, where the refusal can still answer the request's origin.
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    tcp_.expires_after(kHeaderTime);
    read_some(&Connection::on_head);
  }

  void on_head(error_code failure) {
    if (failure) return refuse_unreadable(failure);
    if (!parser_->is_header_done()) return read_some(&Connection::on_head);
    const auto& head = parser_->get();
    request_.method = head.method_string();
    request_.path = head.target().substr(0, head.target().find('?'));
    for (const auto& field : head) request_.headers.emplace(as_keyword(field.name_string()), field.value());
    if (const std::optional<HttpResponse> response = server_->handler->screen(request_))
      return respond(*response);

    if (request_.method == "POST" && !parser_->content_length() && !parser_->chunked())
      return refuse(411, "a post needs the header Content-Length");
    if (parser_->content_length().value_or(0) > kMostBodyBytes)
      return refuse_unreadable(http::error::body_limit);
    parser_->body_limit(kMostBodyBytes);
    if (as_keyword(request_.header("expect")) != "100-continue") return read_body({});
    outgoing_ = "HTTP/1.1 100 Continue\r\n\r\n";
    write(&Connection::read_body);
  }

  void read_body(error_code failure) {
    tcp_.expires_after(kBodyTime);
    // The library reads no more at once than its buffer already holds.
    incoming_.reserve(kMostHeaderBytes);
    on_body(failure);
  }

  void on_body(error_code failure) {
    if (failure) return refuse_unreadable(failure);
    const std::size_t size = parser_->get().body().size();
    server_->bytes_being_read += size - std::exchange(bytes_being_read_, size);
    if (size > kSmallBodyBytes && server_->bytes_being_read > kMostBytesBeingRead)
      return refuse(429, "too many requests are being read just now");
    if (!parser_->is_done()) return read_some(&Connection::on_body);
    server_->awaiting_response.emplace(id_, shared_from_this());
    HttpRequest whole = request_;
    whole.body = take_body();
    server_->handler->take(whole);
  }

  void refuse(unsigned status, const std::string& reason) {
    respond(server_->handler->refusal(request_, status, reason));
  }

  void refuse_unreadable(error_code failure) {
    const bool has_gone = failure == http::error::end_of_stream || failure == http::error::partial_message ||
                          failure.category() != make_error_code(http::error::body_limit).category();
    if (has_gone) return;
    if (failure == http::error::body_limit)
      return refuse(413, fmt::format("a request may have at most {} bytes", kMostBodyBytes));
    if (failure == http::error::header_limit)
      return refuse(431, fmt::format("the headers may have at most {} bytes", kMostHeaderBytes));
    refuse(400, "this is not HTTP/1.1: " + failure.message());
  }

  void on_responded(error_code failure) {
    --server_->responses_being_written;
    if (!failure) read_head();
  }

  // Closing with some of the request unread would reset the connection, and the response might be lost.
  void on_responded_for_good(error_code failure) {
    --server_->responses_being_written;
    if (!failure) std::ignore = tcp_.socket().shutdown(Tcp::socket::shutdown_send, failure);
    tcp_.expires_after(kDrainTime);
    outgoing_.resize(kMostHeaderBytes);
    drain(failure);
  }

  void drain(error_code failure) {
    if (!failure) tcp_.async_read_some(asio::buffer(outgoing_), then(&Connection::drain));
  }

  State* server_;
  boost::beast::tcp_stream tcp_;
  std::optional<asio::ssl::stream<boost::beast::tcp_stream&>> tls_;
  std::uint64_t id_;
  std::string address_;
  boost::beast::flat_buffer incoming_{std::size_t{4} * kMostHeaderBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;  // With no body.
  std::size_t bytes_being_read_ = 0;
  std::string outgoing_;
};

void AsyncHttpServer::State::accept() { acceptor.async_accept(std::bind_front(&State::on_accepted, this)); }

void AsyncHttpServer::State::on_accepted(error_code failure, Tcp::socket socket) {
  if (failure) {
    // With no descriptor left, trying again at once would spin.
    accept_pause.expires_after(std::chrono::milliseconds(100));
    accept_pause.async_wait([this](error_code) { accept(); });
    return;
  }
  accept();
  const Tcp::endpoint peer = socket.remote_endpoint(failure);
  if (failure || reserve.refuses(socket.native_handle())) return;
  if (connections == kMostConnections) return metrics->count_refusal("over_limit", {});
  std::ignore = socket.set_option(Tcp::no_delay(true), failure);
  std::make_shared<Connection>(*this, std::move(socket), peer.address().to_string())->start();
}

AsyncHttpServer::AsyncHttpServer(const Options& options, HttpHandler& handler, ListenerMetrics& metrics)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.handler = &handler;
  state.metrics = &metrics;
  if (!options.certificate_file.empty()) state.tls = tls_context(options);
  const HostAndPort& address = options.address;
  try {
    const std::string host = address.host == "localhost" ? "127.0.0.1" : address.bare_host();
    const auto found = Tcp::resolver(state.io).resolve(host, std::to_string(address.port));
    state.acceptor = Tcp::acceptor(state.io, found.begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}:{}: {}", address.host, address.port, error.code().message());
  }
  state.url = fmt::format("http{}://{}:{}", state.tls ? "s" : "", address.host,
                          state.acceptor.local_endpoint().port());
  metrics.count_connections("http", 0);
  state.accept();
  state.thread = std::thread([&state] {
    while (!state.io.stopped()) {
      try {
        state.io.run();
      } catch (const std::exception& error) {
        spdlog::error("an HTTP request failed: {}", printable(error.what()));
      }
    }
  });
}

AsyncHttpServer::~AsyncHttpServer() {
  post([this] { state_->io.stop(); });
  state_->thread.join();
  state_->io.restart();
  const auto give_up_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  while (state_->responses_being_written != 0 && state_->io.run_one_until(give_up_at) != 0) {
  }
}

const std::string& AsyncHttpServer::url() const { return state_->url; }

void AsyncHttpServer::post(std::function<void()> task) { asio::post(state_->io, std::move(task)); }

void AsyncHttpServer::respond(std::uint64_t connection, const HttpResponse& response) {
  if (const auto awaiting = state_->awaiting_response.extract(connection))
    awaiting.mapped()->respond(response);
}

}  // namespace hindsight::net
