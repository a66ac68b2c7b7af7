#include "services/intake/http_intake.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "services/intake/refused.hpp"

namespace hindsight::intake {
namespace {

using ingest::RefusalKind;

constexpr std::string_view kPath = "/v1/events";

unsigned status_of(RefusalKind kind) {
  switch (kind) {
    case RefusalKind::malformed:
      return 400;
    case RefusalKind::unlisted:
      return 401;
    case RefusalKind::forbidden:
      return 403;
    case RefusalKind::conflict:
      return 409;
    case RefusalKind::over_limit:
      return 429;
    case RefusalKind::unavailable:
      break;
  }
  return 503;
}

// What a refusal with that status is logged and counted as.
RefusalKind kind_of(unsigned status) {
  if (status == 401 || status == 403) return RefusalKind::forbidden;
  if (status == 409) return RefusalKind::conflict;
  if (status == 429) return RefusalKind::over_limit;
  return status == 503 ? RefusalKind::unavailable : RefusalKind::malformed;
}

// Returns the origin as a browser spells it.
std::string checked_origin(const std::string& given) {
  std::string origin = as_keyword(given);
  if (origin.ends_with('/')) origin.pop_back();
  const std::size_t scheme = origin.find("://");
  if (scheme == 0 || scheme == std::string::npos || scheme + 3 == origin.size() ||
      origin.find_first_of("/*?# ", scheme + 3) != std::string::npos) {
    throw Error("--http-origin takes a scheme and a host, such as https://play.example.com, not {}",
                in_quotes(given));
  }
  const std::string_view usual_port = origin.starts_with("https:") ? ":443" : ":80";
  if (origin.ends_with(usual_port)) origin.resize(origin.size() - usual_port.size());
  return origin;
}

void check_exposure(const HttpOptions& options, const HostAndPort& address,
                    const net::AccessControl& access) {
  if (access.options().insecure) return;
  if (!address.is_loopback() && (!access.ticket_keys() || options.certificate_file.empty())) {
    throw Error(
        "--http {} can be reached from other machines: give --ticket-keys, --http-cert and --http-key, or "
        "--insecure to do without",
        options.address);
  }
  if (access.allow_list() && !access.ticket_keys()) {
    throw Error(
        "--http would let any user of this machine past the allow-list: give --ticket-keys, or --insecure to "
        "allow that");
  }
}

}  // namespace

HttpIntake::HttpIntake(const HttpOptions& options, const net::AccessControl& access, net::Router& router,
                       Intake& intake, Destination& destination)
    : access_(&access),
      router_(&router),
      intake_(&intake),
      destination_(&destination),
      permits_(access),
      reader_(destination.sees_conflicts()) {
  std::ranges::transform(options.origins, std::back_inserter(origins_), checked_origin);
  const HostAndPort address = HostAndPort::parse(options.address, "--http");
  check_exposure(options, address, access);
  server_.emplace(
      net::AsyncHttpServer::Options{address, options.certificate_file, options.certificate_key_file},
      static_cast<HttpHandler&>(*this), access.metrics());
}

bool HttpIntake::is_listed(const std::string& origin) const {
  return std::ranges::find(origins_, origin) != origins_.end();
}

std::optional<net::HttpResponse> HttpIntake::screen(const net::HttpRequest& head) {
  // A browser sends some posts without asking first, so leaving out its permission would not keep them out.
  if (head.headers.contains("origin") && !is_listed(head.header("origin")))
    return refusal(head, 403,
                   fmt::format("{} is not given by --http-origin", in_quotes(head.header("origin"))));
  if (head.path != kPath) return refusal(head, 404, fmt::format("events are posted to {}", kPath));
  if (head.method != "POST") {
    net::HttpResponse answer =
        head.method == "OPTIONS" ? response(head, 200, {}) : refusal(head, 405, "events are sent with POST");
    answer.headers.insert({{"Allow", "POST, OPTIONS"},
                           {"Access-Control-Allow-Methods", "POST"},
                           {"Access-Control-Allow-Headers", "Authorization, Content-Type"},
                           {"Access-Control-Max-Age", "7200"}});
    return answer;
  }
  net::Sender sender{.address = head.address};
  try {
    permit_for(head, sender);
  } catch (const Refused& refused) {
    return refuse(head, sender, refused.kind() == RefusalKind::over_limit ? 429 : 401, refused.what());
  }
  if (const std::string coding = as_keyword(head.header("content-encoding"));
      !coding.empty() && coding != "identity")
    return refuse(head, sender, 415, "the lines must not be compressed");
  return std::nullopt;
}

Permit HttpIntake::permit_for(const net::HttpRequest& head, net::Sender& sender) {
  if (!access_->ticket_keys()) return {.account = "http " + head.address};
  constexpr std::string_view kScheme = "bearer";
  const std::string given = head.header("authorization");
  if (as_keyword(given.substr(0, given.find(' '))) != kScheme)
    throw Refused(RefusalKind::unlisted, "a post needs the header Authorization: Bearer TICKET");
  return permits_.by_ticket(sender, std::string(trimmed(given.substr(kScheme.size()))),
                            std::to_string(head.connection));
}

void HttpIntake::take(const net::HttpRequest& request) {
  const auto pending = std::make_shared<Pending>(
      Pending{.head = {.connection = request.connection, .headers = {{"origin", request.header("origin")}}},
              .sender = {.address = request.address},
              .account = {},
              .bytes = request.body.size()});
  const auto turn_away = [&](unsigned status, const Error& error, std::uint64_t line) {
    server_->respond(request.connection, refuse(request, pending->sender, status, error.what(), line));
  };
  try {
    prepare(*pending, request);
  } catch (const BadPost& bad) {
    return turn_away(bad.status(), bad, bad.line());
  } catch (const QuotaUsedUp& used_up) {
    return turn_away(429, used_up, 0);
  } catch (const Refused& refused) {
    return turn_away(status_of(refused.kind()), refused, 0);
  } catch (const Error& error) {
    return turn_away(400, error, 0);
  }
  reader_.begin(pending->post, PostReader::Clock::now());
  if (pending->batches.empty()) return answer(*pending, std::nullopt);
  router_->post([this, pending] { submit(pending); });
}

void HttpIntake::prepare(Pending& pending, const net::HttpRequest& request) {
  const Permit permit = permit_for(request, pending.sender);
  pending.account = permit.account;
  const auto now = Quotas::Clock::now();
  intake_->quotas().charge(permit, pending.bytes, now);
  pending.post = reader_.read(request.body);
  for (SealedBatch& sealed : std::exchange(pending.post.batches, {})) {
    const storage::PreparedBatch& batch =
        pending.batches.emplace_back(preparer_.prepare(std::move(sealed.bytes)));
    permits_.check(permit, pending.sender, batch);
    intake_->quotas().count_source(permit, batch.header.source, now);
    pending.events += batch.header.events();
  }
}

// On the router's thread.
void HttpIntake::submit(const std::shared_ptr<Pending>& pending) {
  const auto on_answered = [this, pending](const std::optional<ingest::Refusal>& refusal) {
    server_->post([this, pending, refusal] { answer(*pending, refusal); });
  };
  if (!is_taking_)
    return on_answered(ingest::Refusal{0, RefusalKind::unavailable, "the service is stopping"});
  intake_->take_post(pending->account, pending->sender.name, std::move(pending->batches), *destination_,
                     on_answered);
}

void HttpIntake::answer(const Pending& pending, const std::optional<ingest::Refusal>& refusal) {
  reader_.finish(pending.post, !refusal);
  if (!refusal) {
    return server_->respond(pending.head.connection,
                            response(pending.head, 200, fmt::format("{{\"events\":{}}}\n", pending.events)));
  }
  if (!refusal->is_final()) intake_->quotas().refund(pending.account, pending.bytes);
  std::string reason = refusal->reason;
  if (refusal->kind == RefusalKind::conflict && pending.post.guesses_a_start)
    reason +=
        "; lines with no \"seq\" were numbered from 1, since their source is not remembered, so give one";
  server_->respond(pending.head.connection,
                   refuse(pending.head, pending.sender, status_of(refusal->kind), reason));
}

net::HttpResponse HttpIntake::refusal(const net::HttpRequest& head, unsigned status,
                                      const std::string& reason) {
  return refuse(head, {.address = head.address}, status, reason);
}

net::HttpResponse HttpIntake::refuse(const net::HttpRequest& head, const net::Sender& sender, unsigned status,
                                     const std::string& reason, std::uint64_t line) const {
  access_->note_refusal(sender, to_string(kind_of(status)), reason);
  std::string json;
  JsonWriter out(json);
  out.begin_object().field("error", repair_utf8(reason));
  if (line != 0) out.field("line", line);
  out.end_object();
  net::HttpResponse answer = response(head, status, json + '\n');
  if (status == 401) answer.headers["WWW-Authenticate"] = "Bearer";
  return answer;
}

net::HttpResponse HttpIntake::response(const net::HttpRequest& head, unsigned status,
                                       std::string json) const {
  net::HttpResponse answer{
      status,
      {{"Content-Type", "application/json"}, {"X-Content-Type-Options", "nosniff"}, {"Vary", "Origin"}},
      std::move(json)};
  if (const std::string origin = head.header("origin"); is_listed(origin))
    answer.headers["Access-Control-Allow-Origin"] = origin;
  return answer;
}

}  // namespace hindsight::intake
