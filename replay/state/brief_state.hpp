#pragma once

#include <map>
#include <vector>

#include "replay/state/source_state.hpp"

namespace hindsight::replay {

// Follows a model, and gives an actor's state with only the first names of each kind, and only the newest
// entries under each name. A leak can leave any number of effects, attributes, tags or activations on an
// actor, and this takes no longer for it.
class BriefState {
 public:
  static constexpr std::size_t kMostContributions = 12;
  // Of each kind. They are the first in the order of their text, so two sources that agree list the same.
  static constexpr std::size_t kMostNames = 100;

  // Starts to follow a model of its source, which must last while it is used. That is quick if the model
  // stands at the event that was last followed.
  void move_to(const SourceModel& model);

  // Call it with each event, once the model has applied it.
  void follow(const EventBody& body);

  // The absent name gives the actions of no actor.
  ActorState actor(Name name);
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

  using Namesakes = std::map<std::string_view, std::map<Seq, Handle>>;

  // Each list is oldest first.
  struct Lists {
    Namesakes effects;
    Namesakes actions;
    // By attribute. The second of a key is a modifier's place in its effect.
    std::map<std::string_view, std::map<std::pair<Seq, std::size_t>, Handle>> contributions;

    Namesakes& of_kind(bool is_action) { return is_action ? actions : effects; }
  };

  // What an actor may have, in order. Events add to it, and actor() drops what it finds the model to lack.
  struct Candidates {
    std::map<std::string_view, Name> attributes;
    std::map<std::string_view, Name> tags;
    std::map<std::string_view, std::map<Seq, ActivationId>> activations;  // By ability, and by their start.
  };

  void add_candidates(const EventBody& body);
  void add_candidate(const ActivationId& id);
  void list_attributes(ActorState& state, const Actor& actor, Candidates& candidates,
                       const Lists* lists) const;
  void list_abilities(ActorState& state, Candidates& candidates) const;

  void file(const SideEffect& live);
  void unfile(Handle handle);
  void refile(Handle handle);
  void refile_all_on(Name actor);
  void refile_all();

  const SourceModel* model_ = nullptr;
  Seq followed_ = 0;
  std::map<Handle, Filed> filed_;
  // These two are by actor.
  NameMap<Lists> lists_;
  NameMap<Candidates> candidates_;
};

}  // namespace hindsight::replay
