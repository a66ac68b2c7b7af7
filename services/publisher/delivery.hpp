#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "schemas/batch/ingest_protocol.hpp"
#include "services/net/connect/connection.hpp"
#include "services/publisher/spool.hpp"
#include "services/publisher/transport.hpp"

namespace hindsight {

// Sends batches to a recorder, byte for byte the same each time, until each has its final answer.
class Delivery final : public Transport {
 public:
  static std::unique_ptr<Delivery> open(const PublisherOptions& options, std::string& error);

  Delivery(const PublisherOptions& options, curve::ClientKeys keys, std::optional<Spool> spool);

  bool has_room() const override { return pending_bytes_ < max_pending_bytes_; }
  std::uint64_t add(std::string batch) override;
  void work(std::chrono::milliseconds timeout) override;
  bool is_answered_through(std::uint64_t batch) const override;
  void park() override;
  std::string delay() const override;

 private:
  using Clock = std::chrono::steady_clock;
  using PendingBatches = std::map<std::uint64_t, std::string>;

  // The file whose batches are being sent, under these ids.
  struct Unspooling {
    std::filesystem::path path;
    bool is_whole = true;
    std::uint64_t first_id = 0;
    std::uint64_t last_id = 0;
    std::string ticket{};
  };

  void send_more();
  void take_answer(const ingest::Answer& answer);
  bool forget(std::uint64_t id);
  const std::string& ticket_for(std::uint64_t id) const;
  void start_again(const std::string& why);
  void slow_down();
  void unspool();
  void spool_waiting();

  std::vector<std::string> endpoints_;
  std::size_t endpoint_ = 0;
  Connection connection_;
  std::string ticket_;
  std::size_t max_pending_bytes_;

  PendingBatches pending_;  // By id. Those up to sent_id_ are in flight.
  std::size_t pending_bytes_ = 0;
  std::uint64_t last_id_ = 0;
  std::uint64_t sent_id_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::size_t window_;  // No batch is sent while this many bytes are in flight.

  Clock::time_point progress_at_ = Clock::now();  // When the oldest batch last changed, or was sent.
  Clock::duration patience_;
  std::optional<Clock::time_point> reopen_at_;
  std::string delay_;

  std::optional<Spool> spool_;
  std::optional<Unspooling> unspooling_;
  std::optional<Clock::time_point> spool_at_;  // Set while the recorder is away.
};

}  // namespace hindsight
