#include "services/feed/peer_request.hpp"

#include "storage/bytes/damage.hpp"

namespace hindsight::feed {

void Replies::send(const std::string& peer, const Page& page) const {
  router_->post([router = router_, peer, frame = encode(page)] { router->reply(peer, frame); });
}

void Replies::refuse(const std::string& peer, std::uint64_t id, std::string reason, bool passing) const {
  metrics_->count_refusal("subscription", {});
  send(peer, {.id = id, .refusal = std::move(reason), .passing = passing});
}

bool Replies::attempt(const PeerRequest& asked, const std::function<void()>& work) const {
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    refuse(asked.peer, asked.request.id, refusal.what(), false);
  } catch (const storage::Damage& damage) {
    refuse(asked.peer, asked.request.id, damage.what(), false);
  } catch (const std::exception& error) {
    refuse(asked.peer, asked.request.id, error.what(), true);
  }
  return false;
}

}  // namespace hindsight::feed
