#include "services/cli/flags/service_flags.hpp"

#include "base/error/error.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/service_log.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/metrics/metrics_server.hpp"

namespace hindsight::cli {

void ListeningFlags::add_to(Command& command) {
  command.allow_config_file();
  command.option("--listen", &endpoint, "ENDPOINT", "Where to listen. A port of * is chosen by the system");
  command.option("--key", &access.secret_key_file, "FILE", "Our secret key, from hindsight keygen");
  command.option("--allow", &access.allow_list_file, "FILE",
                 "Who may do what. It is read again when it changes");
  command.flag("--insecure", &access.insecure,
               "Listen beyond loopback with no keys, so that anyone may write and read");
  command.option("--metrics", &metrics, "HOST:PORT", "Serve /metrics and /health here");
}

Exit ListeningFlags::serve(const std::function<void(Metrics&, const AnnounceReady&)>& service) const {
  catch_stop_signals();
  survive_hangup_signal();
  start_service_log();
  Metrics unwatched;
  std::optional<MetricsServer> watched;
  if (!metrics.empty()) watched.emplace(metrics, access.insecure);
  service(watched ? *watched : unwatched, [&watched](const Addresses& addresses) {
    std::string ready = "listening on " + addresses.endpoint + "\n";
    if (!addresses.feed.empty()) ready += "feed on " + addresses.feed + "\n";
    if (!addresses.http.empty()) ready += "http on " + addresses.http + "\n";
    if (watched) ready += "metrics on " + watched->url() + "\n";
    print(ready);
  });
  return Exit::ok;
}

void AdmittingFlags::add_to(Command& command, ListeningFlags& listening) {
  command.option("--ticket-keys", &listening.access.ticket_keys_file, "FILE",
                 "Admit tickets that these public keys signed. It is read again when it changes");
  command.option("--quota-bytes", &quota.bytes, "SIZE",
                 "What each key or ticket may send in a day, such as 200M");
  command.option("--quota-rate", &quota.rate, "SIZE", "What each may send in a second, such as 100K");
  command.option("--server-quota-bytes", &server_quota.bytes, "SIZE",
                 "In place of --quota-bytes, for a server's key or ticket");
  command.option("--server-quota-rate", &server_quota.rate, "SIZE", "Likewise, in place of --quota-rate");
  const Option address =
      command.option("--http", &http.address, "HOST:PORT", "Also take trace lines by POST /v1/events here");
  Option certificate = command.option("--http-cert", &http.certificate_file, "FILE",
                                      "Use TLS there, with this certificate chain");
  Option key = command.option("--http-key", &http.certificate_key_file, "FILE", "Its key, in a private file");
  certificate.needs(address).needs(key);
  key.needs(certificate);
  command
      .option("--http-origin", &http.origins, "ORIGIN",
              "Let pages from here post, such as https://play.example.com. May be repeated")
      .needs(address);
}

intake::IntakeLimits AdmittingFlags::limits() const {
  const auto read = [](std::string_view flag, const std::optional<std::string>& given,
                       std::optional<std::uint64_t> otherwise) -> std::optional<std::uint64_t> {
    if (!given) return otherwise;
    const std::uint64_t bytes = parse_size_flag(flag, *given);
    if (bytes == 0) throw Error("{} must be more than 0; leave it out for no limit", flag);
    return bytes;
  };
  const intake::Quota usual{read("--quota-bytes", quota.bytes, {}), read("--quota-rate", quota.rate, {})};
  return {.quota = usual,
          .server_quota = {read("--server-quota-bytes", server_quota.bytes, usual.bytes_a_day),
                           read("--server-quota-rate", server_quota.rate, usual.bytes_a_second)}};
}

void LogKeepingFlags::add_to(Command& command) {
  command.option("--log", &log, "DIR", "The log, which is made if it is missing").required();
  const Option checkpoints =
      command.option("--checkpoints", &checkpoint_file, "FILE", "Append checkpoints to this file");
  command.option("--checkpoint-every", &checkpoint_seconds, "S", "How often, if the log has grown")
      .between(0, 1e9)
      .needs(checkpoints);
  command.option("--checkpoint-key", &checkpoint_key, "FILE", "Sign them with this key, from audit keygen")
      .needs(checkpoints);
  command.option("--max-age", &max_age, "AGE", "Prune matches that have been idle this long, such as 30d");
  command.option("--max-size", &max_size, "SIZE",
                 "Prune the oldest matches when the log passes this size, such as 20G");
  command.option("--feed", &feed_endpoint, "ENDPOINT", "Also publish to plain SUB sockets here");
  command.flag("--no-verify", &no_verify, "Do not check matches as they are recorded");
  rules.add_to(command);
  add_silence_flag(command, silence_seconds);
}

recorder::RecorderOptions LogKeepingFlags::options(const ListeningFlags& listening) const {
  recorder::RetentionOptions retention;
  if (max_age) retention.max_age = parse_age_flag("--max-age", *max_age);
  if (max_size) retention.max_bytes = parse_size_flag("--max-size", *max_size);
  return {.log = log,
          .endpoint = listening.endpoint,
          .access = listening.access,
          .checkpoints = {checkpoint_file, std::chrono::duration<double>(checkpoint_seconds),
                          read_signing_key(checkpoint_key)},
          .retention = retention,
          .feed = {.plain_feed_endpoint = feed_endpoint,
                   .verify = !no_verify,
                   .live = live_options(rules.options(), silence_seconds)}};
}

}  // namespace hindsight::cli
