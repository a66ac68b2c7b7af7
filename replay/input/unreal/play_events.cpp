#include "replay/input/unreal/play_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace hindsight::replay::unreal {
namespace {

class PlayStager {
 public:
  PlayStager(const Transcript& transcript, Staging& staging)
      : transcript_(&transcript), staging_(&staging), unknown_(staging.names().intern("unknown")) {}

  void stage(std::string_view match, bool joins_other_files) {
    for (const Role side : {Role::client, Role::server}) {
      const AbilityLine* first = find_line([side](const AbilityLine& line) { return line.side == side; });
      if (first != nullptr) start_source(*first, match, joins_other_files);
    }
    client_name_ = staging_->names().intern(client_ != nullptr ? client_->name : "client");
    prints_accepts_ =
        find_line([](const AbilityLine& line) { return line.kind == Kind::accepted; }) != nullptr;
    for (const Play& play : transcript_->plays) stage_play(play);
  }

 private:
  // What is forgotten when a world ends.
  struct World {
    std::unordered_map<Name, const AbilityLine*> latest_request;  // By ability.
    std::unordered_map<std::uint16_t, const AbilityLine*> request_by_key;
    std::unordered_map<std::uint16_t, double> unanswered;  // The time of each request, by key.
    std::uint16_t last_acknowledged = 0;
  };

  template <class Test>
  const AbilityLine* find_line(Test test) const {
    for (const Play& play : transcript_->plays) {
      if (const auto found = std::ranges::find_if(play.lines, test); found != play.lines.end())
        return &*found;
    }
    return nullptr;
  }

  Name or_unknown(Name name) const { return name ? name : unknown_; }

  void start_source(const AbilityLine& first, std::string_view match, bool joins_other_files) {
    Staging::Source*& source = first.side == Role::client ? client_ : server_;
    std::string name(to_string(first.side));
    for (int copy = 2; (joins_other_files && staging_->earlier_file_with(match, name) != nullptr) ||
                       staging_->source(match, name).has_events;
         ++copy)
      name = fmt::format("{}-{}", to_string(first.side), copy);
    source = &staging_->source(match, name);
    // A log never goes on from an earlier file, as a trace may.
    source->seq = 0;
    source->time = 0;

    const Name verdicts = staging_->names().intern("verdicts");
    const bool covers_verdicts = first.side == Role::client && transcript_->is_verbose &&
                                 find_line([](const AbilityLine& line) {
                                   return line.side == Role::client && !line.side_is_guess;
                                 }) != nullptr;
    const std::optional<WallTime> origin = transcript_->clock.origin();
    const std::string wall_time =
        origin ? format_timestamp(*origin + WallTime::duration(std::llround(first.place.moment.time * 1e6)))
               : "";
    add(first,
        event::SourceStarted{.role = first.side,
                             .profile = Profile::unreal5,
                             .partial = true,
                             .covers = {&verdicts, covers_verdicts ? 1U : 0U},
                             .wall_time = parse_timestamp(wall_time) ? wall_time : std::string_view()});
  }

  void add(Role side, LinePlace place, const EventBody& body) {
    Staging::Source* source = side == Role::client ? client_ : server_;
    assert(source != nullptr);
    staging_->add(*source,
                  {source->seq + 1, place.moment.frame, std::max(place.moment.time, source->time), body},
                  place.number);
  }
  void add(const AbilityLine& line, const EventBody& body) { add(line.side, line.place, body); }

  void stage_play(const Play& play) {
    world_ = {};
    for (const AbilityLine& line : play.lines)
      line.side == Role::client ? stage_on_client(line) : stage_on_server(line);
    if (play.end_reason.empty()) {
      // A line of any category shows that the game ran on, and would have printed an answer. The stop also
      // ends the last frame, so that it is judged. If no request has waited there is no stop, so that a log
      // which has grown can be imported again.
      const auto has_waited = [&play](const auto& request) {
        return request.second < play.last_line.moment.time;
      };
      if (transcript_->is_verbose && std::ranges::any_of(world_.unanswered, has_waited))
        add(Role::client, play.last_line, event::SourceStopped{staging_->names().intern("the log ends")});
      return;
    }
    for (const Role side : {Role::client, Role::server}) {
      if (std::ranges::find(play.lines, side, &AbilityLine::side) != play.lines.end())
        add(side, play.end, event::WorldEnded{staging_->names().intern(play.end_reason)});
    }
  }

  void stage_request(const AbilityLine& line) {
    // The lines that end a world may have been filtered out of the log.
    const AbilityLine* earlier = world_.request_by_key[line.key];
    if (earlier != nullptr && static_cast<std::size_t>(&line - earlier) <= kLinesPerLap) {
      const LinePlace last_event{line.place.number, {client_->frame, client_->time}};
      add(Role::client, last_event, event::WorldEnded{staging_->names().intern("the keys started again")});
      world_ = {};
    }
    world_.request_by_key[line.key] = world_.latest_request[line.ability] = &line;

    const bool has_parent = line.base != 0 && line.base != line.key;
    if (has_parent) add(line, event::WindowOpened{line.key, line.base});
    // A request from before the log turned verbose would seem never to be answered.
    if (line.verbose_by_now || !transcript_->is_verbose) {
      add(line, event::ActivationRequested{or_unknown(line.owner), line.ability, line.key});
      world_.unanswered[line.key] = line.place.moment.time;
    }
    stage_on_either(line, {});
    if (has_parent) add(line, event::WindowClosed{line.key});
  }

  void stage_on_client(const AbilityLine& line) {
    if (line.is_request && !line.side_is_guess) {
      stage_request(line);
    } else if (line.kind == Kind::confirmed || line.kind == Kind::confirmed_too_late) {
      add(line, event::ActivationConfirmed{or_unknown(line.ability), line.key, line.owner, line.server_key});
      if (line.server_key) {
        add(line, event::AbilityStarted{or_unknown(line.owner), or_unknown(line.ability), line.key, true});
      } else {
        world_.unanswered.erase(line.key);
      }
    } else if (line.kind == Kind::rejected) {
      add(line, event::ActivationRejected{line.ability, line.key});
      world_.unanswered.erase(line.key);
    } else if (line.kind == Kind::caught_up) {
      add(line, event::KeyCaughtUp{line.key, line.server_key});
    } else {
      stage_on_either(line, {});
    }
  }

  void stage_on_server(const AbilityLine& line) {
    // A verdict's line names no owner, and an old one no key. In a file of both sides, the request does.
    const AbilityLine* request = world_.latest_request[line.ability];
    if (request != nullptr && line.key != 0 && line.key != request->key) request = nullptr;
    const Name actor = or_unknown(request != nullptr ? request->owner : line.owner);
    const std::uint16_t key = request != nullptr ? request->key : line.key;
    const bool for_client = line.has_client_key();
    if (line.kind == Kind::refused) {
      add(line, event::ActivationRefused{client_name_, actor, or_unknown(line.ability), key, line.detail});
      world_.latest_request.erase(line.ability);
    } else if (line.kind == Kind::acknowledged) {
      if (for_client && std::exchange(world_.last_acknowledged, line.key) != line.key)
        add(line, event::WindowClosed{line.key, client_name_});
    } else if (line.kind == Kind::accepted || (line.is_request && !line.side_is_guess && !prints_accepts_)) {
      add(line, event::ActivationAccepted{client_name_, actor, or_unknown(line.ability),
                                          for_client ? key : std::uint16_t{0}});
      world_.latest_request.erase(line.ability);
    }
    stage_on_either(line, for_client ? client_name_ : Name());
  }

  void stage_on_either(const AbilityLine& line, Name client) {
    if (line.kind == Kind::activated) {
      add(line,
          event::AbilityStarted{or_unknown(line.owner), line.ability, line.key, line.server_key, client});
    } else if (line.kind == Kind::ended) {
      add(line, event::AbilityEnded{or_unknown(line.owner), line.ability, line.key, line.server_key, client,
                                    line.cancelled});
    } else if (line.kind == Kind::warning) {
      add(line, event::EngineWarning{line.detail, line.key, line.text.text()});
    }
  }

  const Transcript* transcript_;
  Staging* staging_;
  Name unknown_;
  Name client_name_;
  Staging::Source* client_ = nullptr;
  Staging::Source* server_ = nullptr;
  bool prints_accepts_ = false;  // Older engines do not, and there the server's activation is its yes.
  World world_;
};

}  // namespace

void stage_plays(const Transcript& transcript, std::string_view match, bool joins_other_files,
                 Staging& staging) {
  PlayStager(transcript, staging).stage(match, joins_other_files);
}

}  // namespace hindsight::replay::unreal
