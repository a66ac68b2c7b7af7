#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "services/subscriber/caller.hpp"

namespace hindsight::remote {

// The log of a recorder or worker, as it stood when this was made. Any thread may call it, and it has a
// connection for each that does so at once.
class RemoteLog {
 public:
  // Throws Error if nothing answers there, or the key is refused.
  RemoteLog(std::string address, const Credentials& credentials);

  const std::string& address() const { return address_; }
  const std::string& id() const { return id_; }
  // It waits out a restart of the recorder. Throws Error if that is away for long, or refuses.
  feed::Reply ask(feed::Verb verb, feed::Query query) const;
  // Throws Error, for a match that has lost events since it was listed.
  [[noreturn]] void refuse_pruned(std::string_view match) const;
  // Throws Error, for an answer that cannot be right.
  [[noreturn]] void refuse_malformed(std::string_view how) const;

 private:
  std::unique_ptr<feed::Caller> take_caller() const;

  std::string address_;
  curve::ClientKeys keys_;
  std::string id_;
  std::uint64_t size_ = 0;
  std::string mark_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<feed::Caller>> idle_;
};

}  // namespace hindsight::remote
