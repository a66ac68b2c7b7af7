#pragma once

#include <chrono>
#include <memory>

#include "services/cluster/nats.hpp"
#include "services/cluster/partitions.hpp"
#include "services/intake/destination.hpp"
#include "services/metrics/metrics.hpp"

namespace hindsight::cluster {

// A gateway's destination: a batch counts as durable once JetStream has acknowledged it.
class StreamWriter final : public intake::Destination {
 public:
  StreamWriter(NatsOptions options, const StreamSettings& settings, OnOutcomes on_outcomes, Metrics& metrics);
  ~StreamWriter() override;

  bool sees_conflicts() const override { return false; }
  void submit(intake::ReplyTo reply_to, storage::Receipt receipt, storage::PreparedBatch batch) override;
  // Gives up on the batches that JetStream has left unanswered for too long, and keeps the gateway's health
  // up to date. Throws once NATS has shut us out.
  void dispatch() override;

 private:
  class Waiting;

  void probe();

  NatsOptions options_;
  std::vector<StreamState> streams_;  // By partition, as they were at the start.
  Nats nats_;
  std::string inbox_;
  std::shared_ptr<Waiting> waiting_;
  NatsSubscription replies_;
  std::chrono::steady_clock::time_point probe_at_;
  std::uint64_t probes_ = 0;
};

}  // namespace hindsight::cluster
