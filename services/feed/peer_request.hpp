#pragma once

#include <string>

#include "base/error/error.hpp"
#include "services/metrics/metrics.hpp"
#include "services/net/listen/router.hpp"
#include "services/subscriber/feed_protocol.hpp"

namespace hindsight::feed {

inline constexpr std::size_t kMostSubscribers = 1024;

struct PeerRequest {
  std::string peer;
  std::string public_key;
  FeedRequest request;
};

// What a key may read, by the allow-list as it stands now. It is made anew for each page, so that a change to
// the list holds for connections that are open.
class ReadingRights {
 public:
  ReadingRights(const std::string& public_key, const net::AccessControl& access)
      : list_(access.allow_list()), holder_(list_ ? list_->find(public_key) : nullptr) {}

  bool may_subscribe() const { return !list_ || (holder_ != nullptr && holder_->has(net::Right::subscribe)); }
  bool may_read_all() const { return !list_ || (holder_ != nullptr && holder_->may_read_all()); }
  bool may_read(std::string_view match, std::string_view source) const {
    return !list_ || (holder_ != nullptr && holder_->may(net::Right::subscribe, match, source));
  }
  // Names and groups are kept under their key's holder, so that no holder can see or move another's.
  std::string own(const std::string& name) const {
    return holder_ != nullptr ? holder_->name + " " + name : name;
  }

 private:
  std::shared_ptr<const net::AllowList> list_;
  const net::AllowList::Holder* holder_;
};

// A request that asking again will not help.
class Refusal : public Error {
 public:
  using Error::Error;
};

// Sends pages by way of the router's thread. Any thread may call it.
class Replies {
 public:
  Replies(net::Router& router, Metrics& metrics) : router_(&router), metrics_(&metrics) {}

  void send(const std::string& peer, const Page& page) const;
  void refuse(const std::string& peer, std::uint64_t id, std::string reason, bool passing) const;
  // If `work` throws, this refuses the request and returns false. Only Refusal and Damage are final.
  bool attempt(const PeerRequest& asked, const std::function<void()>& work) const;

 private:
  net::Router* router_;
  Metrics* metrics_;
};

}  // namespace hindsight::feed
