#include "services/viewer/server.hpp"

#include <httplib.h>

#include <charconv>
#include <system_error>

#include "schemas/error.hpp"
#include "schemas/printable.hpp"
#include "services/viewer/documents.hpp"
#include "services/viewer/page.hpp"

namespace hindsight::viewer {

namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* kLoopback = "127.0.0.1";
constexpr const char* kPlainText = "text/plain; charset=utf-8";

class Refusal : public Error {
 public:
  Refusal(int code, const std::string& message) : Error(message), status(code) {}

  int status;
};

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

std::optional<std::uint64_t> optional_number(const Request& request, const char* name) {
  if (!request.has_param(name)) return std::nullopt;
  const std::string text = request.get_param_value(name);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw Refusal(400, fmt::format("{} must be a whole number, not {}", name, in_quotes(text)));
  return number;
}

std::uint64_t number_below(const Request& request, const char* name, std::uint64_t limit) {
  const auto number = optional_number(request, name);
  if (!number || *number >= limit)
    throw Refusal(400, fmt::format("{} must be a number below {}", name, limit));
  return *number;
}

std::string answer_outline(OpenMatch& match, const Request&) {
  return match.with_index([&](auto& index) { return outline_document(match.listed(), index); });
}

std::string answer_findings(OpenMatch& match, const Request& request) {
  const auto checked = match.listed().check();
  const auto& findings = request.has_param("narrated") ? match.narrated_findings() : checked->findings;
  return match.with_index([&](auto& index) { return findings_document(index, *checked, findings); });
}

template <std::string (&kDocument)(replay::MatchIndex&, std::size_t)>
std::string answer_slice(OpenMatch& match, const Request& request) {
  return match.with_index(
      [&](auto& index) { return kDocument(index, number_below(request, "slice", slice_count(index))); });
}

std::string answer_search(OpenMatch& match, const Request& request) {
  const Search search{request.get_param_value("text"), request.get_param_value("type"),
                      optional_number(request, "source")};
  return match.with_index([&](auto& index) {
    return search_document(index, search, number_below(request, "slice", slice_count(index)));
  });
}

std::string answer_rank(OpenMatch& match, const Request& request) {
  return match.with_index([&](auto& index) {
    const auto* stamp =
        locate(index, request.get_param_value("source"), optional_number(request, "seq").value_or(1));
    return stamp != nullptr ? std::to_string(stamp->rank) : "null";
  });
}

std::string answer_shrunk(OpenMatch& match, const Request& request) {
  const auto checked = match.listed().check();
  const replay::Finding& finding =
      checked->findings[number_below(request, "finding", checked->findings.size())];
  return shrunk_document(match.listed(), finding);
}

void add_routes(httplib::Server& http, Catalog& catalog) {
  const auto route = [&](const std::string& path, const char* type,
                         std::function<std::string(const Request&)> answer) {
    http.Get(path, [type, answer = std::move(answer)](const Request& request, Response& response) {
      try {
        send_body(response, answer(request), type);
      } catch (const Refusal& refusal) {
        refuse(response, refusal.status, refusal.what());
      } catch (const std::exception& error) {
        refuse(response, 500, error.what());
      }
    });
  };
  route("/", "text/html; charset=utf-8", [](const Request&) { return page_html(); });
  route("/page/matches", "application/json",
        [&catalog](const Request&) { return matches_document(catalog.listing()); });

  using Answer = std::string (*)(OpenMatch&, const Request&);
  for (const auto& [path, answer] : {std::pair<std::string, Answer>("outline", answer_outline),
                                     {"findings", answer_findings},
                                     {"events", answer_slice<events_document>},
                                     {"states", answer_slice<states_document>},
                                     {"search", answer_search},
                                     {"rank", answer_rank},
                                     {"shrunk", answer_shrunk}}) {
    route("/page/" + path, "application/json", [&catalog, respond = answer](const Request& request) {
      const std::string name = request.get_param_value("match");
      const auto edition = optional_number(request, "edition");
      if (const auto match = catalog.open(name, edition)) return respond(*match, request);
      if (edition) throw Refusal(410, "the match has changed since it was opened");
      throw Refusal(404, fmt::format("there is no match {}", in_quotes(name)));
    });
  }
}

}  // namespace

Server::Server(Catalog& catalog, std::uint16_t port)
    : http_(std::make_unique<httplib::Server>()), port_(port) {
  // Each tab keeps up to six connections, and each holds a thread.
  http_->new_task_queue = [] { return new httplib::ThreadPool(24); };
  http_->set_keep_alive_timeout(1)
      .set_keep_alive_max_count(1000)
      .set_tcp_nodelay(true)
      .set_payload_max_length(0);
  // The library's default would let two servers share a port.
  http_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  http_->set_default_headers({{"Cache-Control", "no-store"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  http_->set_pre_routing_handler(guard);
  add_routes(*http_, catalog);

  if (port == 0) port_ = http_->bind_to_any_port(kLoopback);
  if (port == 0 ? port_ < 0 : !http_->bind_to_port(kLoopback, port))
    throw Error("cannot listen on {}:{}: {}", kLoopback, port, std::generic_category().message(errno));
  listener_ = std::jthread([this] { http_->listen_after_bind(); });
  // Until it runs, stop() would do nothing.
  while (!http_->is_running()) std::this_thread::yield();
}

Server::~Server() { http_->stop(); }

std::string Server::address() const { return fmt::format("http://{}:{}/", kLoopback, port_); }

}  // namespace hindsight::viewer
