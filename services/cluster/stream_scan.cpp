#include "services/cluster/stream_scan.hpp"

#include "base/error/error.hpp"

namespace hindsight::cluster {
namespace {

bool has_nothing_more(natsSubscription* subscription, std::uint64_t deliveries, const std::string& action) {
  jsConsumerInfo* info = nullptr;
  check_nats(natsSubscription_GetConsumerInfo(&info, subscription, nullptr, nullptr), action);
  const NatsHandle<jsConsumerInfo, jsConsumerInfo_Destroy> owned(info);
  return info->NumPending == 0 && info->Delivered.Consumer == deliveries;
}

}  // namespace

void scan_stream(const Nats& nats, const StreamScan& scan,
                 const std::function<void(std::uint64_t, std::string_view)>& take) {
  constexpr int kWaitMilliseconds = 250;
  constexpr int kMostWaits = 60;
  if (scan.after >= scan.through) return;
  const std::string action = "read the stream " + scan.stream;
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = scan.stream.c_str();
  options.Ordered = true;
  if (scan.after == 0 && scan.since > WallTime()) {
    options.Config.DeliverPolicy = js_DeliverByStartTime;
    options.Config.OptStartTime = std::chrono::nanoseconds(scan.since.time_since_epoch()).count();
  } else {
    options.Config.DeliverPolicy = js_DeliverByStartSequence;
    options.Config.OptStartSeq = scan.after + 1;
  }
  natsSubscription* opened = nullptr;
  check_nats(js_SubscribeSync(&opened, nats.jetstream(), scan.subject.c_str(), nullptr, &options, nullptr),
             action);
  const NatsSubscription subscription(opened);
  std::uint64_t deliveries = 0;
  for (int waits = 0; waits < kMostWaits;) {
    natsMsg* next = nullptr;
    const natsStatus status = natsSubscription_NextMsg(&next, opened, kWaitMilliseconds);
    if (status == NATS_TIMEOUT) {
      if (has_nothing_more(opened, deliveries, action)) return;
      ++waits;
      continue;
    }
    check_nats(status, action);
    const NatsMessage message(next);
    jsMsgMetaData* details = nullptr;
    check_nats(natsMsg_GetMetaData(&details, next), action);
    const NatsHandle<jsMsgMetaData, jsMsgMetaData_Destroy> owned(details);
    take(details->Sequence.Stream, data_of(*next));
    if (details->Sequence.Stream >= scan.through) return;
    deliveries = details->Sequence.Consumer;
    waits = 0;
  }
  throw Error("cannot {}: JetStream has stopped sending it", action);
}

}  // namespace hindsight::cluster
