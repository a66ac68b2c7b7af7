#include "replay/input/unreal/unreal_log.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"
#include "replay/input/unreal/unreal_entries.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay {
namespace {

using unreal::Entry;
using unreal::Kind;

constexpr const char* kVerbosityAdvice =
    R"(start the game with -LogCmds="LogAbilitySystem Verbose, LogPredictionKey Verbose")";

// Follows every line, since the frame counter may come round between two that matter.
struct EngineClock {
  std::optional<WallTime> start;
  double time = 0;
  std::uint64_t frame = 0;

  void follow(const unreal::Line& line) {
    constexpr unsigned kFramesShown = 1000;
    if (!start) start = line.date;
    const double now =
        line.date ? std::chrono::duration<double>(*line.date - *start).count() : line.seconds.value_or(time);
    if (line.frame) {
      frame += (*line.frame + kFramesShown - frame % kFramesShown) % kFramesShown;
    } else if (now > time) {
      ++frame;
    }
    if (std::isfinite(now)) time = std::max(time, now);
  }
};

class UnrealStager {
 public:
  UnrealStager(TextReader& text, Staging& staging, const InputOptions& options)
      : text_(&text), staging_(&staging), options_(&options) {}

  void stage() {
    read_entries();
    unreal::arrange(entries_, options_->side);
    if (entries_.empty()) {
      if (!is_engine_log_) throw Error("{} is not a trace or an Unreal log", text_->name());
      throw Error("{} is an Unreal log with no ability lines{}; {}", text_->name(),
                  options_->side ? " of that side" : "", kVerbosityAdvice);
    }
    if (!is_verbose_)
      options_->warn(fmt::format("{} has no Verbose ability lines, so little can be checked; {}",
                                 text_->name(), kVerbosityAdvice));
    prints_accepts_ = std::ranges::find(entries_, Kind::accepted, &Entry::kind) != entries_.end();
    for (const Role side : {Role::client, Role::server}) {
      const auto first = std::ranges::find(entries_, side, &Entry::side);
      if (first != entries_.end()) start_source(*first);
    }
    for (const Entry& entry : entries_)
      entry.side == Role::client ? stage_on_client(entry) : stage_on_server(entry);
  }

 private:
  Name intern(std::string_view text) {
    return staging_->names().intern(repair_utf8(text, limits::kMaxNameBytes));
  }
  Name or_unknown(Name name) { return name ? name : intern("unknown"); }

  void read_entries() {
    while (const std::optional<std::string_view> text = text_->next_line(true)) {
      const unreal::Line line = unreal::split_line(*text);
      clock_.follow(line);
      is_engine_log_ = is_engine_log_ || !line.category.empty();
      if (options_->progress) options_->progress("reading", text_->bytes_read(), text_->file_size());
      if (line.category != "LogAbilitySystem" && line.category != "LogPredictionKey") continue;
      // Confirmations are printed in this category, at this level.
      is_verbose_ = is_verbose_ || (line.is_verbose && line.category == "LogAbilitySystem");
      const std::optional<unreal::Message> said = unreal::read_message(line.message);
      if (!said || (said->key == 0 && (said->kind == Kind::caught_up || said->kind == Kind::acknowledged)))
        continue;
      entries_.push_back(
          {text_->line_number(), clock_.frame, clock_.time, is_verbose_, said->kind, intern(said->owner),
           intern(said->handle), intern(said->ability), intern(said->detail), said->key, said->base,
           said->server_key, said->cancelled,
           said->kind == Kind::warning ? repair_utf8(line.message, limits::kMaxNameBytes) : ""});
    }
  }

  void start_source(const Entry& first) {
    // Under --as-match, the logs of a server and its clients make one match.
    const bool joined = !options_->as_match.empty() && options_->selection.matches.empty();
    const Name match =
        intern(joined ? options_->as_match : std::filesystem::path(text_->name()).stem().string());
    Staging::Source*& source = first.side == Role::client ? client_ : server_;
    source = &staging_->source(match.text(), to_string(first.side));
    for (int copy = 2; source->seq != 0; ++copy)
      source = &staging_->source(match.text(), fmt::format("{}-{}", to_string(first.side), copy));
    if (first.side == Role::client || !client_name_)
      client_name_ = intern(client_ != nullptr ? client_->name : "client");
    const Name verdicts = intern("verdicts");
    const std::string wall_time =
        clock_.start ? format_timestamp(*clock_.start + WallTime::duration(std::llround(first.time * 1e6)))
                     : "";
    add(first,
        event::SourceStarted{.role = first.side,
                             .partial = true,
                             .covers = {&verdicts, is_verbose_ && first.side == Role::client ? 1U : 0U},
                             .wall_time = parse_timestamp(wall_time) ? wall_time : std::string_view()});
  }

  void add(const Entry& entry, const EventBody& body) {
    Staging::Source& source = entry.side == Role::client ? *client_ : *server_;
    staging_->add(source, {source.seq + 1, entry.frame, std::max(entry.time, source.time), body}, entry.line);
  }

  void stage_on_client(const Entry& entry) {
    const Name actor = or_unknown(entry.owner);
    if (entry.kind == Kind::activated && entry.key != 0 && !entry.server_key) {
      if (entry.base != 0 && entry.base != entry.key) add(entry, event::WindowOpened{entry.key, entry.base});
      // A request from before the log turned verbose would seem never to be answered.
      if (entry.verbose_by_now || !is_verbose_)
        add(entry, event::ActivationRequested{actor, entry.ability, entry.key});
      add(entry, event::AbilityStarted{actor, entry.ability, entry.key});
      if (entry.base != 0 && entry.base != entry.key) add(entry, event::WindowClosed{entry.key});
      latest_request_[entry.ability] = &entry;
    } else if (entry.kind == Kind::confirmed || entry.kind == Kind::confirmed_too_late) {
      add(entry,
          event::ActivationConfirmed{or_unknown(entry.ability), entry.key, entry.owner, entry.server_key});
      if (entry.server_key)
        add(entry, event::AbilityStarted{actor, or_unknown(entry.ability), entry.key, true});
    } else if (entry.kind == Kind::rejected) {
      add(entry, event::ActivationRejected{entry.ability, entry.key});
    } else if (entry.kind == Kind::caught_up) {
      add(entry, event::KeyCaughtUp{entry.key, entry.server_key});
    } else {
      stage_on_either(entry, {});
    }
  }

  void stage_on_server(const Entry& entry) {
    // A verdict's line names no owner, and an old one no key. In a file of both sides, the request does.
    const auto asked = latest_request_.find(entry.ability);
    const Entry* request =
        asked != latest_request_.end() && (entry.key == 0 || entry.key == asked->second->key) ? asked->second
                                                                                              : nullptr;
    const Name actor = or_unknown(request != nullptr ? request->owner : entry.owner);
    const std::uint16_t key = request != nullptr ? request->key : entry.key;
    const bool for_client = entry.key != 0 && !entry.server_key;
    if (entry.kind == Kind::refused) {
      add(entry, event::ActivationRefused{client_name_, actor, or_unknown(entry.ability), key, entry.detail});
      latest_request_.erase(entry.ability);
    } else if (entry.kind == Kind::acknowledged) {
      if (for_client && std::exchange(acknowledged_, entry.key) != entry.key)
        add(entry, event::WindowClosed{entry.key, client_name_});
    } else if (entry.kind == Kind::accepted ||
               (entry.kind == Kind::activated && for_client && !prints_accepts_)) {
      add(entry, event::ActivationAccepted{client_name_, actor, or_unknown(entry.ability),
                                           for_client ? key : std::uint16_t{0}});
      latest_request_.erase(entry.ability);
    }
    stage_on_either(entry, for_client ? client_name_ : Name());
  }

  void stage_on_either(const Entry& entry, Name client) {
    if (entry.kind == Kind::activated) {
      add(entry,
          event::AbilityStarted{or_unknown(entry.owner), entry.ability, entry.key, entry.server_key, client});
    } else if (entry.kind == Kind::ended) {
      add(entry, event::AbilityEnded{or_unknown(entry.owner), entry.ability, entry.key, entry.server_key,
                                     client, entry.cancelled});
    } else if (entry.kind == Kind::warning) {
      add(entry, event::EngineWarning{entry.detail, entry.key, entry.text});
    }
  }

  TextReader* text_;
  Staging* staging_;
  const InputOptions* options_;
  EngineClock clock_;
  std::vector<Entry> entries_;
  bool is_engine_log_ = false;
  bool is_verbose_ = false;
  bool prints_accepts_ = false;
  Staging::Source* client_ = nullptr;
  Staging::Source* server_ = nullptr;
  Name client_name_;
  std::unordered_map<Name, const Entry*> latest_request_;  // By ability.
  std::uint16_t acknowledged_ = 0;
};

}  // namespace

void stage_unreal_log(TextReader& text, Staging& staging, const InputOptions& options) {
  UnrealStager(text, staging, options).stage();
}

}  // namespace hindsight::replay
