#include "services/feed/feed.hpp"

#include <spdlog/spdlog.h>

#include "base/os/priority.hpp"
#include "base/terminal/printable.hpp"
#include "services/feed/watch.hpp"

namespace hindsight::feed {

Feed::Feed(std::filesystem::path log, FeedOptions options, net::Switchboard& switchboard,
           const net::Gate& gate, Metrics& metrics)
    : log_(std::move(log)),
      options_(std::move(options)),
      switchboard_(&switchboard),
      gate_(&gate),
      metrics_(&metrics),
      tail_(options_.tail_bytes),
      store_(log_),
      history_(log_, tail_) {
  if (!options_.fan_out_endpoint.empty()) fan_out_.emplace(gate, options_.fan_out_endpoint);
}

void Feed::start() {
  subscriptions_.emplace(log_, history_, store_, *switchboard_, *gate_, *metrics_);
  serving_ = std::thread([this] { serve(); });
  if (options_.verify) watching_ = std::thread([this] { watch(); });
}

void Feed::stop() {
  stopping_ = true;
  serving_bell_.ring();
  watching_bell_.ring();
  for (std::thread* thread : {&serving_, &watching_}) {
    if (thread->joinable()) thread->join();
  }
  store_.close();
}

void Feed::on_durable(std::uint64_t size) {
  if (tail_.mark_durable(size)) serving_bell_.ring();
}

void Feed::take(net::Request request) {
  subscriptions_->take(std::move(request));
  serving_bell_.ring();
}

void Feed::serve() {
  keep_working(serving_bell_, "the plain feed", [this] {
    const bool more = subscriptions_->serve(options_.verify ? std::optional(settled_.load()) : std::nullopt);
    return (fan_out_ && fan_out_->work(history_, store_)) || more;
  });
}

// It looks for work by the clock, so that many small commits share one look at the disk.
void Feed::watch() {
  storage::History history(log_, tail_);
  std::optional<Watch> watch;
  keep_working(watching_bell_, "live verification", [&] {
    try {
      if (!watch) watch.emplace(history, store_, options_.live, *metrics_);
      const bool more = watch->work();
      settled_ = watch->settled();
      serving_bell_.ring();
      return more;
    } catch (...) {
      watch.reset();
      if (!stopping_) watching_bell_.wait(std::chrono::seconds(1));
      throw;
    }
  });
}

void Feed::keep_working(Bell& bell, std::string_view what, const std::function<bool()>& work) {
  constexpr std::chrono::milliseconds kIdleWait(50);
  give_way();  // The feed can catch up from the log, and a game cannot wait.
  for (std::string last_problem; !stopping_;) {
    try {
      if (work()) continue;
      last_problem.clear();
    } catch (const std::exception& error) {
      if (std::exchange(last_problem, error.what()) != error.what())
        spdlog::error("{} is held up: {}", what, printable(error.what()));
    }
    if (!stopping_) bell.wait(kIdleWait);
  }
}

}  // namespace hindsight::feed
