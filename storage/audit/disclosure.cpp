#include "storage/audit/disclosure.hpp"

#include "storage/payload/payload_reader.hpp"

namespace hindsight::storage {

Disclosure disclosure_of(const Proof& proof) {
  Disclosure disclosure;
  const auto count = [](Name name, std::map<std::string, std::uint64_t>& counts) {
    if (name) ++counts[std::string(name.text())];
  };
  const auto count_names = [&](const auto& body) {
    if constexpr (requires { body.client; }) count(body.client, disclosure.clients);
    if constexpr (requires { body.actor; }) count(body.actor, disclosure.actors);
  };
  Names names;
  PayloadReader events(names);
  events.open(proof.payload());
  while (const Event* event = events.next()) {
    if (event->seq == proof.seq) continue;
    ++disclosure.other_events;
    std::visit(count_names, event->body);
  }
  return disclosure;
}

}  // namespace hindsight::storage
