#include "services/remote/remote_log.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::remote {

RemoteLog::RemoteLog(std::string address, const Credentials& credentials)
    : address_(std::move(address)), keys_(feed::keys_of(credentials)) {
  std::unique_ptr<feed::Caller> caller = take_caller();
  const feed::Page opened = caller->call({.verb = feed::Verb::open}).page;
  id_ = opened.log;
  size_ = opened.cursor.position;
  mark_ = opened.mark;
  idle_.push_back(std::move(caller));
}

std::unique_ptr<feed::Caller> RemoteLog::take_caller() const {
  constexpr std::chrono::seconds kPatience(30);
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<feed::Caller>(address_, keys_, kPatience, !id_.empty());
  std::unique_ptr<feed::Caller> caller = std::move(idle_.back());
  idle_.pop_back();
  return caller;
}

feed::Reply RemoteLog::ask(feed::Verb verb, feed::Query query) const {
  std::unique_ptr<feed::Caller> caller = take_caller();
  feed::Reply reply =
      caller->call({.verb = verb, .log = id_, .until = size_, .mark = mark_, .query = std::move(query)});
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(caller));
  return reply;
}

void RemoteLog::refuse_pruned(std::string_view match) const {
  throw Error(
      "{} no longer gives all of match {}, which was pruned or taken from this key while it was being read; "
      "run the command again, with --since if the oldest matches keep being pruned",
      address_, in_quotes(match));
}

void RemoteLog::refuse_malformed(std::string_view how) const {
  throw Error("{} sent a malformed answer: {}", address_, how);
}

}  // namespace hindsight::remote
