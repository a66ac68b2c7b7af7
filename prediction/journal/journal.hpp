#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hindsight/event_sink.hpp>

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

enum class SlotEvent : std::uint8_t { awaited, delivered, abandoned, consumed };

// Turns what the runtime does into events. With no sink, every call returns at once.
class Journal {
 public:
  // `own_name` is a client's source; the server has none.
  Journal(const Rulebook& rules, EventSink* sink, std::string_view own_name);

  Name intern(std::string_view text) { return sink_ != nullptr ? sink_->intern(text) : Name(); }
  // Call it for each client, in the order of their ids.
  void add_client(std::string_view name) { clients_.push_back(intern(name)); }
  void begin_frame(double now);

  void window_opened(Key key, std::uint16_t parent);
  void window_closed(Key key);
  void caught_up(std::uint16_t number);
  void swept(std::uint16_t number);

  // Where the actor is a pointer, a message may have named one that is unknown.
  void granted(const Actor& actor, AbilityId ability);
  void requested(const Actor& actor, AbilityId ability, Key key);
  void answered(ClientId client, const Actor* actor, const Verdict& verdict, AbilityId blocked_by);
  void verdict_arrived(const Actor* actor, const Verdict& verdict);
  void started(const Running& running);
  void ended(const Running& running, bool cancelled, bool remote);
  void destroyed(const Actor& actor);
  void skipped(const Actor* actor, const Skipped& skipped);
  void note(std::string_view text);

  void effect_applied(const Actor& actor, const ActiveEffect& effect, Site site);
  // A period's tick is recorded as an instant effect, with the changes alone.
  void effect_executed(const Actor& actor, const ActiveEffect& effect, std::span<const Change> changes,
                       Site site);
  // `key` is for a predicted removal.
  void effect_removed(Handle handle, RemovalCause cause, std::uint16_t key = 0);
  void action_predicted(Handle handle, ActionId action, const Actor* actor, Key key, Site site);
  void action_ended(Handle handle, ActionEnd cause);
  void attribute_changed(const Actor& actor, AttributeId attribute, double base, bool with_limits);
  void tag_changed(const Actor& actor, TagId tag, bool present);
  void cue_played(const Actor& actor, const PlayedCue& cue, Key key);
  void observed(const Actor& actor, std::span<const Reading> shown, std::string_view sync, bool ahead);

  void data_sent(const Running& running, Slot slot, const SlotValue& value);
  void data_received(const Running& running, Slot slot, const SlotValue& value);
  // Records nothing unless this is the server and a client controls the actor.
  void slot_event(SlotEvent what, const Running& running, Slot slot);

 private:
  // Returns the absent name for the id `none`, and for an id past the end of the table.
  template <class Id>
  static Name lookup(const std::vector<Name>& table, Id id) {
    const std::size_t index = static_cast<std::size_t>(id) - 1;
    return index < table.size() ? table[index] : Name();
  }

  template <class Definition>
  std::vector<Name> intern_all();
  template <class Body>
  Body about(const Running& running) const;
  template <class Body>
  Body about_slot(const Running& running, Slot slot) const;
  template <class Body>
  void write_value(const Running& running, Slot slot, const SlotValue& value);
  void add_modifier(AttributeId attribute, Op op, double value);
  void write_effect(const Actor& actor, const ActiveEffect& effect, Site site, bool is_tick);
  // The first event is put off until here, since the game may start the source after it makes the runtime.
  void write(const EventBody& body);
  Name site_name(Site site);
  Name or_unknown(Name name) const { return name ? name : unknown_; }

  const Rulebook& rules_;
  EventSink* sink_;
  std::uint64_t frame_ = 0;
  bool has_written_ = false;
  Name own_name_;
  Name unknown_;
  std::vector<Name> attributes_, tags_, cues_, effects_, actions_, abilities_, clients_, refusals_, slots_;
  std::map<std::pair<int, const char*>, Name> sites_;

  // These buffers are reused from event to event, to save allocations.
  std::vector<Modifier> modifier_list_;
  std::vector<AttributeValue> value_list_;
  std::vector<Name> tag_list_, cue_list_;
  std::string payload_;
};

}  // namespace hindsight::prediction::detail
