#include "services/publisher/file_transport.hpp"

#include <thread>

#include "schemas/batch/batch_file.hpp"

namespace hindsight {

std::unique_ptr<FileTransport> FileTransport::open(const PublisherOptions& options, std::string& error) {
  auto transport = std::make_unique<FileTransport>(options);
  if (transport->file_.is_open()) return transport;
  error = transport->file_.problem();
  return nullptr;
}

FileTransport::FileTransport(const PublisherOptions& options)
    : Transport(options), file_(options.file), max_waiting_bytes_(options.max_unacknowledged_bytes) {}

std::uint64_t FileTransport::add(std::string batch) {
  batch_file::append_record(waiting_.emplace_back(), batch);
  waiting_bytes_ += waiting_.back().size();
  if (waiting_.size() == 1) write_waiting();
  return written_ + waiting_.size();
}

void FileTransport::work(std::chrono::milliseconds timeout) {
  if (std::chrono::steady_clock::now() >= retry_at_) write_waiting();
  std::this_thread::sleep_for(timeout);
}

void FileTransport::write_waiting() {
  constexpr auto kRetryPause = std::chrono::milliseconds(500);
  for (; !waiting_.empty(); waiting_.pop_front()) {
    if (!file_.append(waiting_.front())) {
      retry_at_ = std::chrono::steady_clock::now() + kRetryPause;
      return report(file_.problem());
    }
    waiting_bytes_ -= waiting_.front().size();
    ++written_;
    count_acknowledged();
  }
}

std::string FileTransport::delay() const {
  return waiting_.empty() ? "writing to " + file_.path() + " is slow" : file_.problem();
}

}  // namespace hindsight
