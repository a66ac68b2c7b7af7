#include "services/publisher/transport.hpp"

#include <fstream>
#include <thread>

#include "schemas/batch/batch_file.hpp"
#include "services/publisher/delivery.hpp"

namespace hindsight {
namespace {

class FileTransport final : public Transport {
 public:
  explicit FileTransport(const PublisherOptions& options) : Transport(options), path_(options.file) {
    // Unbuffered, so that each record is one append and several processes can share the file.
    file_.rdbuf()->pubsetbuf(nullptr, 0);
    file_.open(path_, std::ios::binary | std::ios::app);
  }

  bool is_open() const { return file_.is_open(); }
  bool has_room() const override { return true; }

  std::uint64_t add(std::string batch) override {
    std::string record;
    batch_file::append_record(record, batch);
    if (file_.write(record.data(), static_cast<std::streamsize>(record.size())).flush()) {
      count_acknowledged();
    } else {
      count_lost("cannot write to " + path_);
    }
    return ++added_;
  }

  void work(std::chrono::milliseconds timeout) override { std::this_thread::sleep_for(timeout); }
  bool is_answered_through(std::uint64_t /*batch*/) const override { return true; }
  std::string delay() const override { return "writing to " + path_ + " is slow"; }

 private:
  std::string path_;
  std::ofstream file_;
  std::uint64_t added_ = 0;
};

}  // namespace

std::unique_ptr<Transport> Transport::open(const PublisherOptions& options, std::string& error) {
  if (options.file.empty()) return Delivery::open(options, error);
  auto transport = std::make_unique<FileTransport>(options);
  if (transport->is_open()) return transport;
  error = "cannot open " + options.file + " for writing";
  return nullptr;
}

}  // namespace hindsight
