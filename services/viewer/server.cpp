#include "services/viewer/server.hpp"

#include <httplib.h>

#include "services/viewer/page.hpp"
#include "services/viewer/routes.hpp"

namespace hindsight::viewer {

namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* kLoopback = "127.0.0.1";
constexpr const char* kPlainText = "text/plain; charset=utf-8";

// From a provider, so that the library does not spend time compressing for loopback.
void send_body(Response& response, std::string body, const char* type) {
  const auto kept = std::make_shared<const std::string>(std::move(body));
  response.set_content_provider(
      kept->size(), type, [kept](std::size_t at, std::size_t size, httplib::DataSink& sink) {
        return at < kept->size() && sink.write(kept->data() + at, std::min(size, kept->size() - at));
      });
}

void refuse(Response& response, int status, const std::string& why) {
  response.status = status;
  response.set_content(why + "\n", kPlainText);
}

// A page elsewhere can point its own name at loopback, but cannot make the browser send ours. Any port will
// do, since a tunnel may change it.
bool is_our_host(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == kLoopback || host == "localhost" || host == "[::1]";
}

httplib::Server::HandlerResponse guard(const Request& request, Response& response) {
  if (request.get_header_value_count("Host") != 1 || !is_our_host(request.get_header_value("Host"))) {
    refuse(response, 403, "the debugger answers only to 127.0.0.1 and localhost");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.set_header("Allow", "GET, HEAD");
    refuse(response, 405, "the debugger only reads");
  } else {
    return httplib::Server::HandlerResponse::Unhandled;
  }
  return httplib::Server::HandlerResponse::Handled;
}

void add_routes(httplib::Server& http, Catalog& catalog) {
  http.Get("/", [](const Request&, Response& response) {
    send_body(response, page_html(), "text/html; charset=utf-8");
  });
  http.Get("/page/([a-z]+)", [&catalog](const Request& request, Response& response) {
    try {
      const Query query(request.params.begin(), request.params.end());
      send_body(response, answer(catalog, request.matches[1].str(), query), "application/json");
    } catch (const Refusal& refusal) {
      refuse(response, refusal.status, refusal.what());
    } catch (const std::exception& error) {
      refuse(response, 500, error.what());
    }
  });
}

}  // namespace

Server::Server(Catalog& catalog, std::uint16_t port) : http_(std::make_unique<httplib::Server>()) {
  // Each tab keeps up to six connections, and each holds a thread.
  http_->new_task_queue = [] { return new httplib::ThreadPool(24); };
  http_->set_keep_alive_timeout(1)
      .set_keep_alive_max_count(1000)
      .set_tcp_nodelay(true)
      .set_payload_max_length(0);
  http_->set_default_headers({{"Cache-Control", "no-store"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  http_->set_pre_routing_handler(guard);
  add_routes(*http_, catalog);
  listener_.emplace(*http_, kLoopback, port);
}

Server::~Server() = default;

std::string Server::address() const { return listener_->url() + '/'; }

}  // namespace hindsight::viewer
