#pragma once

#include <chrono>
#include <deque>

#include "services/publisher/append_file.hpp"
#include "services/publisher/transport.hpp"

namespace hindsight {

// Appends batches to a file. One that cannot be written is kept and written again whole, as it would be sent
// again to a recorder whose disk is full.
class FileTransport final : public Transport {
 public:
  static std::unique_ptr<FileTransport> open(const PublisherOptions& options, std::string& error);

  explicit FileTransport(const PublisherOptions& options);

  bool has_room() const override { return waiting_.empty() || waiting_bytes_ < max_waiting_bytes_; }
  std::uint64_t add(std::string batch) override;
  void work(std::chrono::milliseconds timeout) override;
  bool is_answered_through(std::uint64_t batch) const override { return batch <= written_; }
  void park() override { write_waiting(); }
  std::string delay() const override;

 private:
  void write_waiting();

  AppendFile file_;
  std::size_t max_waiting_bytes_;
  std::deque<std::string> waiting_;  // Records, of which the first has failed to be written.
  std::size_t waiting_bytes_ = 0;
  std::uint64_t written_ = 0;
  std::chrono::steady_clock::time_point retry_at_;
};

}  // namespace hindsight
