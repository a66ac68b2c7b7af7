#include "services/publisher/transport.hpp"

#include "services/publisher/delivery.hpp"
#include "services/publisher/file_transport.hpp"

namespace hindsight {

std::unique_ptr<Transport> Transport::open(const PublisherOptions& options, std::string& error) {
  if (options.file.empty()) return Delivery::open(options, error);
  return FileTransport::open(options, error);
}

}  // namespace hindsight
