#pragma once

#include <map>
#include <vector>

#include "replay/state/source_state.hpp"

namespace hindsight::replay {

// Follows a model, and gives an actor's state with only the newest of each long list. A leak can leave any
// number of effects on an actor, and this takes no longer for it.
class BriefState {
 public:
  static constexpr std::size_t kMostContributions = 12;

  // Starts to follow a model of its source, which must last while it is used. That is quick if the model
  // stands at the event that was last followed.
  void move_to(const SourceModel& model);

  // Call it with each event, once the model has applied it.
  void follow(const EventBody& body);

  // The absent name gives the actions of no actor.
  ActorState actor(Name name) const;
  // Each actor that has anything to show, and maybe others, in no order.
  std::vector<Name> actors() const;

 private:
  struct Filed {
    Name actor{};
    Name name{};
    bool is_action = false;
    Seq applied = 0;
    std::vector<Name> attributes{};  // Of each modifier.
  };

  // Each list is oldest first.
  struct Lists {
    // By whether they are actions, and by name.
    std::map<std::pair<bool, std::string_view>, std::map<Seq, Handle>> namesakes;
    // By attribute. The second of a key is a modifier's place in its effect.
    std::map<std::string_view, std::map<std::pair<Seq, std::size_t>, Handle>> contributions;
  };

  void file(const SideEffect& live);
  void unfile(Handle handle);
  void refile(Handle handle);
  void refile_all_on(Name actor);
  void refile_all();

  const SourceModel* model_ = nullptr;
  Seq followed_ = 0;
  std::map<Handle, Filed> filed_;
  NameMap<Lists> lists_;  // By actor.
};

}  // namespace hindsight::replay
