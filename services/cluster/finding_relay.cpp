#include "services/cluster/finding_relay.hpp"

#include <fcntl.h>

#include <algorithm>

#include "services/cluster/partitions.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::cluster {

FindingRelay::FindingRelay(const Nats& nats, std::string subject, const std::filesystem::path& log)
    : nats_(&nats), subject_(std::move(subject)), relayed_(log / kRelayedFile, O_RDWR | O_CREAT) {}

void FindingRelay::relay(feed::FeedStore& announced) {
  constexpr std::uint64_t kMostAtOnce = 1000;
  constexpr int kFlushMilliseconds = 2000;
  const std::uint64_t count = announced.count();
  const std::uint64_t stored = storage::read_guarded_number(relayed_);
  // Fewer than were relayed means that the feed's own files were deleted, and it is announcing them all
  // again.
  const std::uint64_t first = stored <= count ? stored : 0;
  const std::uint64_t end = std::min(count, first + kMostAtOnce);
  for (std::uint64_t number = first; number < end; ++number) {
    const std::string frame = announced.message(number);
    const Message message = feed::decode_message(frame).message;
    if (message.kind != Message::Kind::finding) continue;
    const std::string_view json = message.finding.json;
    check_nats(natsConnection_Publish(nats_->connection(), subject_.c_str(), json.data(),
                                      static_cast<int>(json.size())),
               "publish a finding");
  }
  if (end == stored) return;
  check_nats(natsConnection_FlushTimeout(nats_->connection(), kFlushMilliseconds), "publish a finding");
  storage::write_guarded_number(relayed_, end);
}

}  // namespace hindsight::cluster
