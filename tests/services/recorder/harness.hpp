#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "base/error/error.hpp"
#include "services/net/connect/connection.hpp"
#include "services/recorder/recorder.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::test {

// A recorder on a thread of this process. It keeps its port across restarts.
class RecorderTest : public testing::Test {
 public:
  ~RecorderTest() override { stop(); }

 protected:
  void start() {
    listen();
    serve();
  }

  // Peers can connect, and what they send is queued until serve().
  void listen() {
    recorder_.emplace(options, metrics_);
    options.endpoint = recorder_->endpoint();
  }

  void serve() {
    stopping_ = false;
    thread_ = std::thread([this] { recorder_->run([this] { return stopping_.load(); }); });
  }

  void stop() {
    stopping_ = true;
    if (thread_.joinable()) thread_.join();
    recorder_.reset();
  }

  TemporaryDirectory scratch;
  std::string log = scratch / "log";
  recorder::RecorderOptions options{.log = log, .endpoint = "tcp://127.0.0.1:*"};

 private:
  Metrics metrics_;
  std::optional<recorder::Recorder> recorder_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

// Speaks the ingest protocol by hand.
class RawPeer {
 public:
  explicit RawPeer(const std::string& endpoint, curve::ClientKeys keys = {}) : connection_(std::move(keys)) {
    connection_.open(endpoint);
    eventually([this] { return !connection_.wait({}) || connection_.is_up(); });
  }

  Connection& connection() { return connection_; }

  // "ok", or the refusal's kind and reason.
  std::string send(std::initializer_list<std::string_view> frames) {
    if (!connection_.send(frames)) return "not connected";
    std::optional<std::vector<std::string>> reply;
    if (!eventually([&] { return (reply = connection_.receive()).has_value(); })) return "no answer";
    const ingest::Answer answer = *ingest::decode_answer(reply->front());
    return answer.refused.empty()
               ? "ok"
               : fmt::format("{}: {}", to_string(answer.refused[0].kind), answer.refused[0].reason);
  }

  std::string offer(const SealedBatch& batch, const std::string& ticket = {}) {
    return send({ingest::encode(ingest::Offer{.id = 1, .ticket = ticket}), batch.bytes});
  }

 private:
  Connection connection_;
};

}  // namespace hindsight::test
