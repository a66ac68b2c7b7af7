#pragma once

#include <optional>
#include <string>
#include <vector>

#include "services/intake/intake.hpp"
#include "services/intake/post_reader.hpp"
#include "services/net/http/async_http_server.hpp"

namespace hindsight::intake {

struct HttpOptions {
  std::string address{};           // HOST:PORT. Empty for no HTTP.
  std::string certificate_file{};  // With its key, this turns TLS on.
  std::string certificate_key_file{};
  std::vector<std::string> origins{};  // The pages that may post, such as https://play.example.com.
};

// Takes trace lines by POST /v1/events. It checks them and their ticket on the server's thread, hands the
// batches to the intake on the router's, and answers once they are durable. All that it is given must outlive
// it, and the router must not be polled once it has gone.
class HttpIntake final : private net::HttpHandler {
 public:
  // Throws if it cannot listen there, or that would let in whom it should not.
  HttpIntake(const HttpOptions& options, const net::AccessControl& access, net::Router& router,
             Intake& intake, Destination& destination);

  const std::string& url() const { return server_->url(); }
  // On the router's thread: every post from now on is told to try again.
  void stop_taking() { is_taking_ = false; }

 private:
  // A post on its way to the disk.
  struct Pending {
    net::HttpRequest head;
    net::Sender sender;
    std::string account;
    std::size_t bytes = 0;
    std::uint64_t events = 0;
    PostReader::Post post{};
    std::vector<storage::PreparedBatch> batches{};
  };

  std::optional<net::HttpResponse> screen(const net::HttpRequest& head) override;
  void take(const net::HttpRequest& request) override;
  net::HttpResponse refusal(const net::HttpRequest& head, unsigned status,
                            const std::string& reason) override;

  Permit permit_for(const net::HttpRequest& head, net::Sender& sender);
  void prepare(Pending& pending, const net::HttpRequest& request);
  void submit(const std::shared_ptr<Pending>& pending);
  void answer(const Pending& pending, const std::optional<ingest::Refusal>& refusal);
  net::HttpResponse refuse(const net::HttpRequest& head, const net::Sender& sender, unsigned status,
                           const std::string& reason, std::uint64_t line = 0) const;
  net::HttpResponse response(const net::HttpRequest& head, unsigned status, std::string json) const;
  bool is_listed(const std::string& origin) const;

  std::vector<std::string> origins_;
  const net::AccessControl* access_;
  net::Router* router_;
  Intake* intake_;
  Destination* destination_;
  bool is_taking_ = true;  // The router's thread only.

  // The server's thread only.
  Permits permits_;
  PostReader reader_;
  storage::BatchPreparer preparer_;

  std::optional<net::AsyncHttpServer> server_;
};

}  // namespace hindsight::intake
