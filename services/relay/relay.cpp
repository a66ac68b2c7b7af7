#include "services/relay/relay.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::relay {
namespace {

constexpr std::chrono::milliseconds kBriefly(100);

// What a webhook is sent for a finding or a batch, given its lines. The id depends only on which finding or
// events those are, so it is the same from any subscriber, and after any restart.
webhook::Post post_for(const Message& message, std::string lines) {
  const bool is_finding = message.kind == Message::Kind::finding;
  const std::string which = is_finding ? fmt::format("finding {}", message.finding.id)
                                       : fmt::format("events {} {}", message.first_seq, message.last_seq);
  // No name holds the separating byte, so two different pairs of names never hash the same text.
  const storage::Hash hash = storage::sha256({message.match, "\xFF", message.source, "\xFF", which});
  std::string id;
  for (const char byte : storage::bytes_of(hash).substr(0, 16))
    id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return {std::move(id), is_finding ? "application/json" : "application/x-ndjson", std::move(lines)};
}

}  // namespace

Relay::Relay(SubscriberOptions options, MessageLines lines)
    : options_(std::move(options)), subscriber_(options_), lines_(std::move(lines)) {}

void Relay::print_until(const std::function<bool()>& should_stop,
                        const std::function<void(std::string_view)>& print) {
  constexpr std::size_t kMostGathered = std::size_t{256} << 10U;
  while (!subscriber_.finished() && !should_stop()) {
    for (const Message* message = take(kBriefly); message != nullptr;)
      message = lines_.size() < kMostGathered ? take({}) : nullptr;
    lines_.warn_of_pruned();
    if (lines_.size() != 0) print(lines_.take());
    acknowledge(kBriefly);
  }
  finish();
}

void Relay::post_until(const std::function<bool()>& should_stop, webhook::WebhookOptions options) {
  options.should_stop = should_stop;
  webhook::Webhook receiver(std::move(options));
  while (!subscriber_.finished() && !should_stop()) {
    const Message* message = take(kBriefly);
    if (message == nullptr || lines_.size() != 0) lines_.warn_of_pruned();
    // After a stop in mid-delivery nothing more is acknowledged, since that would cover this message too.
    if (message != nullptr && lines_.size() != 0 && !receiver.deliver(post_for(*message, lines_.take())))
      return;
    acknowledge(kBriefly);
  }
  lines_.warn_of_pruned();
  finish();
}

const Message* Relay::take(std::chrono::milliseconds timeout) {
  const Message* message = subscriber_.next(timeout);
  if (message == nullptr) return nullptr;
  lines_.add(*message);
  is_acknowledged_ = name().empty();
  return message;
}

bool Relay::acknowledge(std::chrono::milliseconds timeout) {
  return is_acknowledged_ = is_acknowledged_ || subscriber_.acknowledge(timeout);
}

void Relay::finish() {
  if (acknowledge(options_.patience)) return;
  throw Error("{} did not confirm where {} stopped, so the next run may repeat some lines", options_.endpoint,
              in_quotes(name()));
}

}  // namespace hindsight::relay
