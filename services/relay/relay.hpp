#pragma once

#include "services/relay/message_lines.hpp"
#include "services/webhook/webhook.hpp"

namespace hindsight::relay {

// Hands on what one recorder has. Only what has been handed on is acknowledged, so a crash can repeat a
// message but never lose one. It belongs to one thread, and throws Error if the subscription fails.
class Relay {
 public:
  Relay(SubscriberOptions options, MessageLines lines);

  // Both return when the subscription is finished, or soon after `should_stop` is true. The first gathers
  // lines, so that a burst of small messages costs one call of `print`.
  void print_until(const std::function<bool()>& should_stop,
                   const std::function<void(std::string_view)>& print);
  void post_until(const std::function<bool()>& should_stop, webhook::WebhookOptions options);

 private:
  const std::string& name() const { return options_.group.empty() ? options_.name : options_.group; }
  const Message* take(std::chrono::milliseconds timeout);
  bool acknowledge(std::chrono::milliseconds timeout);
  void finish();

  SubscriberOptions options_;
  Subscriber subscriber_;
  MessageLines lines_;
  bool is_acknowledged_ = true;
};

}  // namespace hindsight::relay
