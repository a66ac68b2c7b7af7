#include "services/cluster/nats.hpp"

#include <sstream>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "services/net/listen/private_file.hpp"

namespace hindsight::cluster {
namespace {

constexpr int kRequestTimeoutMilliseconds = 2000;

std::vector<std::string> split_urls(const std::vector<std::string>& lists) {
  std::vector<std::string> urls;
  for (const std::string& list : lists) {
    std::istringstream words(list);
    for (std::string url; std::getline(words, url, ',');) urls.emplace_back(trimmed(url));
  }
  if (urls.empty()) throw Error("name at least one NATS server");
  return urls;
}

// Before 3.13 the library ignores a URL's scheme, and would connect in plain text whatever it said.
bool any_asks_for_tls(const std::vector<std::string>& urls) {
  bool asks = false;
  for (const std::string& url : urls) {
    const std::size_t end = url.find("://");
    const std::string scheme = end == std::string::npos ? "nats" : as_keyword(url.substr(0, end));
    // The rest of the URL may hold a password.
    if (scheme != "nats" && scheme != "tcp" && scheme != "tls")
      throw Error("a NATS address starts with nats:// or tls://, not {}", in_quotes(url.substr(0, end + 3)));
    asks = asks || scheme == "tls";
  }
  return asks;
}

void set_servers(natsOptions* settings, const std::vector<std::string>& urls) {
  std::vector<const char*> pointers;
  pointers.reserve(urls.size());
  for (const std::string& url : urls) pointers.push_back(url.c_str());
  check_nats(natsOptions_SetServers(settings, pointers.data(), static_cast<int>(pointers.size())),
             "use those NATS addresses");
}

void set_credentials(natsOptions* settings, const NatsOptions& options) {
  if (options.credentials_file.empty()) return;
  const std::string secret = net::read_private_text(options.credentials_file);
  const std::size_t colon = secret.find(':');
  natsStatus status = NATS_OK;
  if (secret.starts_with("-----")) {
    status = natsOptions_SetUserCredentialsFromFiles(settings, options.credentials_file.c_str(), nullptr);
  } else if (colon != std::string::npos) {
    status =
        natsOptions_SetUserInfo(settings, secret.substr(0, colon).c_str(), secret.substr(colon + 1).c_str());
  } else {
    status = natsOptions_SetToken(settings, secret.c_str());
  }
  check_nats(status, "use " + options.credentials_file);
}

void set_tls(natsOptions* settings, const NatsOptions& options) {
  check_nats(natsOptions_SetSecure(settings, true), "use TLS");
  if (!options.ca_file.empty()) {
    check_nats(natsOptions_LoadCATrustedCertificates(settings, options.ca_file.c_str()),
               "read " + options.ca_file);
  }
  if (options.certificate_file.empty()) return;
  net::read_private_text(options.certificate_key_file);
  check_nats(natsOptions_LoadCertificatesChain(settings, options.certificate_file.c_str(),
                                               options.certificate_key_file.c_str()),
             "read " + options.certificate_file);
}

}  // namespace

void check_nats(natsStatus status, std::string_view action) {
  if (status == NATS_OK) return;
  natsStatus last = NATS_OK;
  const char* detail = nats_GetLastError(&last);
  std::string_view reason = detail != nullptr && last == status ? detail : natsStatus_GetText(status);
  // The library's message starts with its own file and line, which mean nothing to a user.
  if (reason.starts_with('(')) reason.remove_prefix(std::min(reason.size(), reason.find("): ") + 3));
  if (reason.empty()) reason = natsStatus_GetText(status);
  throw Error("cannot {}: {}", action, reason);
}

Nats::Nats(const NatsOptions& options) {
  if (options.name.empty() ||
      options.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
    throw Error("a cluster's name is lower-case letters, digits, - and _, unlike {}",
                in_quotes(options.name));
  }
  natsOptions* settings = nullptr;
  check_nats(natsOptions_Create(&settings), "start the NATS client");
  const NatsHandle<natsOptions, natsOptions_Destroy> owned_settings(settings);
  const std::vector<std::string> urls = split_urls(options.urls);
  if (any_asks_for_tls(urls) || !options.ca_file.empty() || !options.certificate_file.empty())
    set_tls(settings, options);
  set_servers(settings, urls);
  set_credentials(settings, options);
  natsOptions_SetMaxReconnect(settings, -1);
  natsOptions_SetReconnectWait(settings, 200);
  natsOptions_SetPingInterval(settings, 2000);  // Notices a server that has lost power.
  natsOptions_SetSendAsap(settings, true);
  // With no deadline, a write to such a server blocks once the buffers are full, and holds up the pings too.
  natsOptions_SetWriteDeadline(settings, kRequestTimeoutMilliseconds);
  // Every fault that matters shows as a failed request. The default handler would print the rest.
  natsOptions_SetErrorHandler(
      settings, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);

  natsConnection* connection = nullptr;
  check_nats(natsConnection_Connect(&connection, settings), "connect to NATS");
  connection_.reset(connection);
  jsOptions timeouts;
  jsOptions_Init(&timeouts);
  timeouts.Wait = kRequestTimeoutMilliseconds;
  jsCtx* jetstream = nullptr;
  check_nats(natsConnection_JetStream(&jetstream, connection, &timeouts), "use JetStream");
  jetstream_.reset(jetstream);
}

void Nats::check_open() const {
  if (!natsConnection_IsClosed(connection())) return;
  const char* reason = nullptr;
  natsConnection_GetLastError(connection(), &reason);
  throw Error("NATS has shut us out: {}", reason != nullptr ? reason : "");
}

}  // namespace hindsight::cluster
