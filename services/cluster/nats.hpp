#pragma once

#include <nats/nats.h>

#include <memory>
#include <string>
#include <string_view>

#include "services/cluster/nats_options.hpp"

namespace hindsight::cluster {

template <class Object, void (*Destroy)(Object*)>
struct NatsDeleter {
  void operator()(Object* object) const { Destroy(object); }
};
template <class Object, void (*Destroy)(Object*)>
using NatsHandle = std::unique_ptr<Object, NatsDeleter<Object, Destroy>>;

using NatsMessage = NatsHandle<natsMsg, natsMsg_Destroy>;
using NatsSubscription = NatsHandle<natsSubscription, natsSubscription_Destroy>;

// Throws Error, as "cannot ACTION: reason", unless the status is good.
void check_nats(natsStatus status, std::string_view action);

inline std::string_view data_of(const natsMsg& message) {
  return {natsMsg_GetData(&message), static_cast<std::size_t>(natsMsg_GetDataLength(&message))};
}

// A connection that, once made, reconnects for as long as a server would let it in. Any thread may use it.
class Nats {
 public:
  // Throws if no server lets us in.
  explicit Nats(const NatsOptions& options);

  natsConnection* connection() const { return connection_.get(); }
  jsCtx* jetstream() const { return jetstream_.get(); }
  bool is_connected() const { return natsConnection_Status(connection()) == NATS_CONN_STATUS_CONNECTED; }
  // Throws if the client has given up, as it does when its credentials are refused twice.
  void check_open() const;

 private:
  NatsHandle<natsConnection, natsConnection_Destroy> connection_;
  NatsHandle<jsCtx, jsCtx_Destroy> jetstream_;
};

}  // namespace hindsight::cluster
