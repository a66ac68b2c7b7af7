#include <algorithm>
#include <map>
#include <tuple>

#include "base/json/json_writer.hpp"
#include "replay/keys/model/wording.hpp"
#include "replay/state/brief_state.hpp"
#include "services/viewer/documents.hpp"
#include "services/viewer/tick_values.hpp"

namespace hindsight::viewer {

namespace {

using replay::number_text;

// For two attributes of one name. Handles are not shown.
bool look_alike(const replay::AttributeState& a, const replay::AttributeState& b) {
  const auto shown = [](const replay::AttributeState& each) {
    return std::tie(each.current, each.base, each.base_recorded, each.min, each.max,
                    each.older_contributions);
  };
  const auto shown_part = [](const replay::Contribution& part) {
    return std::tuple(part.value, part.op, part.origin == Origin::predicted, std::string_view(part.effect));
  };
  return shown(a) == shown(b) &&
         std::ranges::equal(a.contributions, b.contributions, {}, shown_part, shown_part);
}

// The lines of state that a slice shows. Each is written once, and referred to by its place.
class Lines {
 public:
  using Places = std::vector<std::size_t>;

  Places of(const replay::ActorState& actor) {
    Places places;
    for (const replay::AttributeState& attribute : actor.attributes)
      places.push_back(add_attribute(attribute));
    for (const replay::ListedField& field : replay::listed_fields(actor)) places.push_back(add_field(field));
    for (const std::string_view kind : actor.cut_kinds) {
      places.push_back(
          add_field({"unlisted", std::string(kind),
                     fmt::format("all but the first {} names", replay::BriefState::kMostNames)}));
    }
    return places;
  }

  void write(JsonWriter& out) const {
    for (const std::string& line : texts_) out.raw(line);
  }

 private:
  std::size_t add_field(const replay::ListedField& field) {
    const auto [known, is_new] = fields_.try_emplace({field.kind, field.name, field.value}, texts_.size());
    if (is_new) {
      JsonWriter out(texts_.emplace_back());
      out.begin_object().field("kind", field.kind).field("name", field.name).field("value", field.value);
      out.end_object();
    }
    return known->second;
  }

  std::size_t add_attribute(const replay::AttributeState& attribute) {
    auto& namesakes = attributes_[attribute.name];
    const auto known = std::find_if(namesakes.rbegin(), namesakes.rend(),
                                    [&](const auto& each) { return look_alike(each.first, attribute); });
    if (known != namesakes.rend()) return known->second;

    JsonWriter out(texts_.emplace_back());
    out.begin_object().field("kind", "attribute").field("name", attribute.name);
    out.field("value", number_text(attribute.current)).field("base", number_text(attribute.base));
    if (!attribute.base_recorded) out.field("assumed", true);
    if (attribute.min) out.field("min", number_text(*attribute.min));
    if (attribute.max) out.field("max", number_text(*attribute.max));
    out.field("more", attribute.older_contributions).key("parts").begin_array();
    for (const replay::Contribution& part : attribute.contributions) {
      out.begin_object().field("effect", part.effect).field("op", to_string(part.op));
      out.field("value", number_text(part.value))
          .field("predicted", part.origin == Origin::predicted)
          .end_object();
    }
    out.end_array().key("agrees").begin_array();
    for (const auto& [earlier, place] : namesakes) {
      if (replay::attributes_agree(earlier, attribute)) out.value(place);
    }
    out.end_array().end_object();
    return namesakes.emplace_back(attribute, texts_.size() - 1).second;
  }

  std::vector<std::string> texts_;
  // These two give places in texts_.
  std::map<std::tuple<std::string_view, std::string, std::string>, std::size_t> fields_;
  std::map<std::string, std::vector<std::pair<replay::AttributeState, std::size_t>>> attributes_;
};

// Writes one source's state whenever it differs from what was last written.
class StateChanges {
 public:
  StateChanges(JsonWriter& out, Lines& lines, std::size_t source)
      : out_(&out), lines_(&lines), source_(source) {}

  // What belongs to no actor is shown under one with no name.
  void note(std::int64_t rank, replay::BriefState& state, Name actor) {
    Lines::Places places = lines_->of(state.actor(actor));
    if (written_[actor] == places) return;
    begin(rank).field("actor", actor.text()).key("lines").begin_array();
    for (const std::size_t place : places) out_->value(place);
    out_->end_array().end_object();
    written_[actor] = std::move(places);
  }

  void note_all(std::int64_t rank, replay::BriefState& state) {
    std::vector<Name> actors = state.actors();
    for (const auto& [actor, places] : written_) actors.push_back(actor);
    replay::make_set(actors);
    std::ranges::sort(actors, {}, &Name::text);
    for (const Name actor : actors) note(rank, state, actor);
  }

  void note_pending(std::int64_t rank, const std::vector<replay::Key>& keys) {
    if (keys == pending_) return;
    pending_ = keys;
    constexpr std::size_t kMostKeys = 12;
    const std::size_t shown = std::min(keys.size(), kMostKeys);
    begin(rank).field("waiting", keys.size()).key("newest").begin_array();
    for (const replay::Key key : std::span(keys).last(shown)) out_->value(key);
    out_->end_array().end_object();
  }

  // Only the key of the latest event can have begun to wait.
  void update_pending(std::int64_t rank, const replay::SourceWalk& walk) {
    std::vector<replay::Key> keys = pending_;
    const replay::KeyTable& table = walk.model().keys();
    for (const replay::KeyId id : {walk.key(), walk.window_key()}) {
      if (id && std::ranges::count(keys, id.number()) == 0) keys.push_back(id.number());
    }
    std::erase_if(keys,
                  [&](replay::Key key) { return table.find(key) == nullptr || !table.find(key)->waiting; });
    std::ranges::sort(keys, {}, [&](replay::Key key) { return table.find(key)->issued; });
    note_pending(rank, keys);
  }

 private:
  JsonWriter& begin(std::int64_t rank) {
    return out_->begin_object().field("source", source_).field("rank", rank);
  }

  JsonWriter* out_;
  Lines* lines_;
  std::size_t source_;
  replay::NameMap<Lines::Places> written_;
  std::vector<replay::Key> pending_;
};

}  // namespace

std::string states_document(replay::MatchIndex& index, std::size_t slice) {
  constexpr std::int64_t kBefore = -1;
  std::string text;
  JsonWriter out(text);
  Lines lines;
  TickValues ticks;
  out.begin_object().key("changes").begin_array();
  for (std::size_t source = 0; source < index.sources().size(); ++source) {
    const SliceRange range(index.sources()[source], slice);
    replay::SourceWalk& walk = index.walk_after(source, range.begin);
    StateChanges changes(out, lines, source);
    replay::BriefState& state = index.brief_state(source, walk.model());
    changes.note_pending(kBefore, replay::waiting_keys(walk.model().keys()));
    changes.note_all(kBefore, state);
    for (std::size_t each = range.begin; each < range.end; ++each) {
      const replay::Rank rank = index.sources()[source].stamps[each].rank;
      const EventBody& body = next_of(walk).body;
      state.follow(body);
      ticks.note(rank, body);
      if (replay::may_change_actors(walk.model(), body))
        walk.actor() ? changes.note(rank, state, walk.actor()) : changes.note_all(rank, state);
      changes.update_pending(rank, walk);
    }
  }
  lines.write(out.end_array().key("lines").begin_array());
  ticks.write(out.end_array());
  out.end_object();
  return text;
}

}  // namespace hindsight::viewer
