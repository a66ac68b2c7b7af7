#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "services/net/listen/endpoint.hpp"
#include "services/net/listen/listener_metrics.hpp"

namespace hindsight::net {

struct HttpRequest {
  std::uint64_t connection = 0;  // It has one request at a time.
  std::string address{};         // The sender's, with no port.
  std::string method{};
  std::string path{};                            // With no query.
  std::map<std::string, std::string> headers{};  // Their names are in lower case.
  std::string body{};

  // Empty if it is absent.
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : std::string();
  }
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> headers{};
  std::string body{};
};

// Every call is made on the server's thread.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Sees a request before its body is read, and may answer it at once.
  virtual std::optional<HttpResponse> screen(const HttpRequest& head) = 0;
  // Takes a request that passed. It must call respond(), now or later.
  virtual void take(const HttpRequest& request) = 0;
  // Words the answer to a request that the server itself turns away.
  virtual HttpResponse refusal(const HttpRequest& head, unsigned status, const std::string& reason) = 0;
};

// An HTTP server for players' machines. All its connections share one thread, so neither a slow sender nor a
// request that waits for the disk holds up another, as they would with a thread for each.
class AsyncHttpServer {
 public:
  static constexpr std::size_t kMostBodyBytes = std::size_t{4} << 20U;

  struct Options {
    HostAndPort address;
    std::string certificate_file{};  // A chain in PEM. Empty for no TLS.
    std::string certificate_key_file{};
  };

  // It is serving when this returns. Throws if it cannot listen there, or use the certificate.
  AsyncHttpServer(const Options& options, HttpHandler& handler, ListenerMetrics& metrics);
  AsyncHttpServer(AsyncHttpServer&&) = delete;
  // Runs what was posted, and gives the last responses a moment to go out.
  ~AsyncHttpServer();

  // Such as https://127.0.0.1:7448, with the real port.
  const std::string& url() const;
  // From any thread: has the server's thread run `task`.
  void post(std::function<void()> task);
  // On the server's thread. The response is lost if the sender has gone.
  void respond(std::uint64_t connection, const HttpResponse& response);

 private:
  class Connection;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight::net
