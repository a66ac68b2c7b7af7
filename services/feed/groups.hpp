#pragma once

#include <map>
#include <string>

#include "services/feed/cursor_marks.hpp"
#include "services/feed/group.hpp"

namespace hindsight::feed {

// Keeps a log's groups in the feed's store, and in memory while they have members. With an allow-list, a
// group's `name` here starts with the name of the subscriber's key. It belongs to one thread. Any call may
// throw Refusal, or what the store throws.
class Groups {
 public:
  Groups(FeedStore& store, const CursorMarks& marks) : store_(&store), marks_(&marks) {}

  bool exists(const std::string& name) { return find(name) != nullptr; }
  // The request fixes what its members must ask for.
  void create(const std::string& name, const FeedRequest& request, Cursor start);
  // Returns where the group's slowest share is. Refuses a request that the group was not made for.
  Cursor open(const std::string& name, const FeedRequest& request);

  // A member has asked for the page after the request's cursor. One that was taken for dead joins afresh.
  void note_fetch(const std::string& name, const FeedRequest& request);
  // The group, once a member that waits for a page has been given its part of the shares. It is valid until
  // the next call.
  Group& deal(const std::string& name, const FeedRequest& request);
  // Stores the member's cursor as far as its shares go. That survives a crash of the process.
  void acknowledge(const std::string& name, const FeedRequest& request);
  void keep_alive(const std::string& name, Group::MemberId member);
  void leave(const std::string& name, Group::MemberId member);

  // The groups whose names start with `prefix` and go on past `after`, without the prefix.
  std::vector<ListedName> list(const std::string& prefix, const std::string& after, std::size_t most);
  // Refuses one that has members.
  void forget(const std::string& name);

  // Lets go of dead members, and of groups that have none. The requests that came before `now` must have been
  // handled.
  void expire(Group::Clock::time_point now);

 private:
  struct Kept {
    std::string selection;  // A hash of what its members ask for.
    Group group;
    bool is_durable = true;  // False while a change of owners may not be on the disk.
  };

  Kept* find(const std::string& name);
  Kept& existing(const std::string& name);
  Kept& joined(const std::string& name, const FeedRequest& request);
  void save(const std::string& name, Kept& kept);

  FeedStore* store_;
  const CursorMarks* marks_;
  std::map<std::string, Kept> kept_;
};

}  // namespace hindsight::feed
