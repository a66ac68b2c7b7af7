#pragma once

#include <cstddef>

#include "replay/match/name_map.hpp"

namespace hindsight::replay::ticks {

// Tells which of one source's timelines an event is about. A timeline goes by its name and its client, if it
// has one. A step gives both, but a server's acknowledgement need not name the client as the steps do.
class TimelineFinder {
 public:
  // What it knows of one timeline, for a snapshot.
  struct Known {
    NameTuple names{};
    bool has_stepped = false;
    bool takes_unnamed = false;  // Of the clients' timelines of its name, it has stepped last.
  };

  NameTuple of_step(Name timeline, Name client) {
    has_stepped_[{timeline, client}] = true;
    if (client) last_clients_[timeline] = client;
    return {timeline, client};
  }

  // One that names a client is of that client's timeline, or failing that of the shared one. One that names
  // none is of the shared timeline if that has stepped, or else of the client that stepped last. If there is
  // no such timeline yet, it begins one.
  NameTuple of_confirmation(Name timeline, Name client) {
    const bool* shared_has_stepped = find_in(has_stepped_, NameTuple{timeline});
    if (client) {
      if (shared_has_stepped != nullptr && !has_stepped_.contains({timeline, client})) return {timeline};
      last_clients_.try_emplace(timeline, client);
    } else if (shared_has_stepped == nullptr || !*shared_has_stepped) {
      if (const Name* last = find_in(last_clients_, timeline)) return {timeline, *last};
    }
    has_stepped_.try_emplace({timeline, client}, false);
    return {timeline, client};
  }

  std::size_t size() const { return has_stepped_.size(); }

  // Calls `visit` with a Known for each timeline, in no fixed order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [names, has_stepped] : has_stepped_)
      visit(Known{names, has_stepped, names.second && last_clients_.at(names.first) == names.second});
  }

  // Takes back one that for_each() gave. Nothing else may be called until it has them all.
  void restore(const Known& known) {
    has_stepped_[known.names] = known.has_stepped;
    if (known.takes_unnamed) last_clients_[known.names.first] = known.names.second;
  }

 private:
  TupleMap<bool> has_stepped_;
  NameMap<Name> last_clients_;  // By timeline. Until a client's has stepped, the first that was named.
};

}  // namespace hindsight::replay::ticks
