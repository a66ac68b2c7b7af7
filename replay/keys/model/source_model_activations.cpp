#include <algorithm>

#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

void SourceModel::on(const event::AbilityGranted& granted) {
  Ability& ability = activations_.ability(granted.actor, granted.ability);
  ability.granted = status_->seq;
  ability.net_policy = granted.net_policy;
  ability.instancing = granted.instancing;
  ability.owner = granted.owner;
}

void SourceModel::on(const event::AbilityStarted& started) {
  if (started.key != 0 && !started.server_key) {
    if (status_->is_server()) {
      started.client ? adopt(started.client, started.key) : mention({}, started.key);
    } else {
      use(started.key);
    }
  }
  const ActivationId id{started.actor, started.ability, started.client, started.key};
  departed_.forget(Departed::activation(id.actor, id.ability));
  if (started.client) activations_.expire(id, client_clocks_);
  Ability& ability = activations_.ability(started.actor, started.ability);
  observer_->on(fact::Started{started, ability});
  Activation& activation = activations_.start(id, ability, status_->seq);
  activation.server_key = started.server_key;
  activation.key_id = subject_;
}

void SourceModel::on(const event::AbilityEnded& ended) {
  ActivationId id{ended.actor, ended.ability, ended.client, ended.key};
  const Activation* activation = activations_.find_running(id);
  if (activation == nullptr && departed_.take(Departed::activation(id.actor, id.ability, id.key))) return;
  Ability& ability = activations_.ability(ended.actor, ended.ability);
  if (activation != nullptr) {
    subject_ = activation->key_id;
  } else if (!ended.server_key) {
    mention(ended.client, ended.key);
  }
  observer_->on(fact::Ended{ended, id, ability, activation});
  if (activation != nullptr) activations_.end(id, ability, status_->seq);
}

void SourceModel::on(const event::DataSent& sent) {
  if (sent.key != 0 && status_->is_client()) use(sent.key);
  subject_ = {};
  ActivationId id{sent.actor, sent.ability, {}, sent.activation};
  if (const Activation* activation = activations_.find_running(id)) {
    subject_ = activation->key_id;
  } else if (!sent.server_key) {
    mention({}, sent.activation);
  }
}

template <class Data>
Slot& SourceModel::use_slot(fact::SlotUse how, const Data& data) {
  ActivationId id{data.actor, data.ability, data.client, data.activation};
  Activation* activation = activations_.find_running(id);
  if (activation == nullptr) {
    subject_ = {};
    if (!data.server_key) mention(data.client, data.activation);
    activation = &activations_.hold(id, client_clocks_);
    activation->key_id = subject_;
  }
  subject_ = activation->key_id;
  Slot& slot = slot_of(*activation, data.slot);
  if (activation->running != 0 || !departed_.contains(Departed::activation(id.actor, id.ability, id.key))) {
    observer_->on(fact::SlotUsed{how, id, *activation, slot});
  }
  return slot;
}

void SourceModel::on(const event::DataReceived& data) {
  adopt(data.client, data.key);
  Slot& slot = use_slot(fact::SlotUse::received, data);
  slot.undelivered = true;
  slot.owed = slot.listeners;
  slot.received = status_->seq;
}

void SourceModel::on(const event::DataAwaited& data) {
  Slot& slot = use_slot(fact::SlotUse::awaited, data);
  ++slot.listeners;
  slot.awaited = status_->seq;
}

void SourceModel::on(const event::DataDelivered& data) {
  Slot& slot = use_slot(fact::SlotUse::delivered, data);
  slot.undelivered = false;
  slot.delivered = status_->seq;
  if (slot.listeners != 0) --slot.listeners;
  if (slot.owed != 0) --slot.owed;
}

void SourceModel::on(const event::DataAbandoned& data) {
  Slot& slot = use_slot(fact::SlotUse::abandoned, data);
  if (slot.listeners != 0) --slot.listeners;
  slot.owed = std::min(slot.owed, slot.listeners);
}

void SourceModel::on(const event::DataConsumed& data) {
  use_slot(fact::SlotUse::consumed, data).undelivered = false;
}

}  // namespace hindsight::replay
