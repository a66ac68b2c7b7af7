#include "replay/live/live_verifier.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "base/os/parallel.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::replay {
namespace {

template <class... Arguments>
std::function<void(Arguments...)> one_at_a_time(std::mutex& mutex, std::function<void(Arguments...)> call) {
  return [&mutex, call = std::move(call)](Arguments... arguments) {
    const std::scoped_lock lock(mutex);
    call(std::forward<Arguments>(arguments)...);
  };
}

}  // namespace

LiveVerifier::LiveVerifier(storage::History& history, LiveOptions options, LiveListener listener,
                           WallTime now, const LiveProgress& from, std::vector<std::string> matches)
    : history_(&history),
      options_(std::move(options)),
      listener_(std::move(listener)),
      selected_(std::move(matches)),
      next_(from.next),
      owed_from_(next_ != storage::Position{} ? next_ : history.end()),
      mark_(from.mark),
      resting_(options_.rules.match_memory) {
  // Besides on_verdict, these two are all that LiveMatch::check() calls.
  listener_.on_finding = one_at_a_time(listener_mutex_, std::move(listener_.on_finding));
  listener_.on_problem = one_at_a_time(listener_mutex_, std::move(listener_.on_problem));
  for (const std::string& name : from.open_matches)
    read_match(name, next_ - 1, now, Unjudged{next_ - 1}, {.before = next_});
}

// It takes the place of any match of that name, whose memory is freed first.
void LiveVerifier::read_match(const std::string& name, storage::Position through, WallTime now,
                              std::optional<Unjudged> owed, ToldVerdicts told) {
  matches_.erase(name);
  auto match =
      std::make_unique<LiveMatch>(name, *history_, through, now, options_, listener_, std::move(told));
  const std::optional<storage::Position> first = match->first_batch();
  const std::vector<std::string> pruned = match->pruned_sources();
  if (first) matches_.emplace(name, std::move(match));
  if (!owed) return;
  const auto is_left = [&](const auto& source) { return std::ranges::count(pruned, source.first) == 0; };
  if (!std::ranges::all_of(owed->sources, is_left)) {
    std::erase_if(owed->sources, is_left);
    return listener_.on_problem(
        {name, fmt::format("part of match {} was pruned before it was checked to its end", in_quotes(name)),
         std::move(owed->sources)});
  }
  if (first && *first <= owed->first) return;
  listener_.on_problem({name,
                        fmt::format("match {} was pruned before it was checked to its end", in_quotes(name)),
                        std::move(owed->sources)});
}

void LiveVerifier::read_stale_matches() {
  std::vector<std::string> stale;
  for (const auto& [name, match] : matches_) {
    if (match->is_stale()) stale.push_back(name);
  }
  for (const std::string& name : stale) {
    const LiveMatch& match = *matches_.at(name);
    std::optional<Unjudged> owed;
    if (const auto first = match.first_unjudged()) owed = {*first, match.unjudged_sources()};
    read_match(name, next_ - 1, match.last_heard(), std::move(owed), match.told_verdicts());
  }
}

// A stretch of the log, sorted by match.
struct LiveVerifier::Turn {
  std::uint64_t events = 0;
  std::size_t opened = 0;            // Matches that are new to the log.
  std::optional<WallTime> received;  // When its last batch came.
  std::vector<LiveMatch*> to_check;
  boost::unordered_flat_map<std::string_view, LiveMatch*, std::hash<std::string_view>> by_name;  // The same.
  // The matches that are not in memory, and may have a past in the log.
  struct ToRead {
    storage::Position first{};
    storage::Position last{};
    WallTime received{};
    std::optional<Unjudged> owed{};
  };
  std::map<std::string, ToRead> to_read;
  std::vector<storage::PositionRange> pruned;

  bool is_full() const {
    // A turn reads part of a run of every source, so a short one would unpack each run several times.
    constexpr std::uint64_t kMostEvents = 4'000'000;
    // No match ends during a turn.
    constexpr std::size_t kMostNewMatches = 1024;
    return events >= kMostEvents || opened + to_read.size() >= kMostNewMatches;
  }
};

void LiveVerifier::take(const storage::EnvelopeRow& row, WallTime now, Turn& turn) {
  if (!row.is_batch()) {
    std::ranges::copy(row.envelope().pruned, std::back_inserter(turn.pruned));
    return;
  }
  if (row.is_placeholder) return;
  turn.events += row.seqs.events();
  if (!selected_.empty() && std::ranges::find(selected_, row.match) == selected_.end()) return;
  const WallTime received = *(turn.received = std::min(row.received, now));
  if (const auto taking = turn.by_name.find(row.match); taking != turn.by_name.end())
    return taking->second->take(row, received);

  auto known = matches_.find(row.match);
  if (known == matches_.end()) {
    std::string name(row.match);
    std::unique_ptr<LiveMatch> match = resting_.take(name);
    if (!match && row.opens_match) {
      match = std::make_unique<LiveMatch>(name, *history_, std::nullopt, received, options_, listener_);
      ++turn.opened;
    }
    if (!match) {
      Turn::ToRead& unread =
          turn.to_read.try_emplace(std::move(name), Turn::ToRead{row.position}).first->second;
      unread.last = row.position;
      unread.received = received;
      if (!unread.owed && row.position >= owed_from_)
        unread.owed = {row.position, {{std::string(row.source), row.seqs.first - 1}}};
      return;
    }
    known = matches_.emplace(std::move(name), std::move(match)).first;
  }
  turn.by_name.emplace(known->first, turn.to_check.emplace_back(known->second.get()));
  known->second->take(row, received);
}

// Checks each match's part of a turn in one go, which keeps its state in the processor's caches and lets its
// batches be read from the disk in runs. Returns when the last of them came.
std::optional<WallTime> LiveVerifier::check_turn(storage::Position end, WallTime now) {
  constexpr std::uint64_t kEventsWorthAThread = 50'000;
  Turn turn;
  std::vector<storage::SharedBlock> holders;
  while (next_ < end && !turn.is_full())
    next_ = history_->read_rows(next_, end, holders, [&](const auto& row) { take(row, now, turn); });

  if (mark_.end != next_) mark_ = history_->mark_at(next_);

  // A play must not be judged together with one that was pruned before it.
  if (!turn.pruned.empty()) {
    std::ranges::sort(turn.pruned, {}, &storage::PositionRange::first);
    for (const auto& [name, match] : matches_) match->take_pruning(turn.pruned);
    resting_.forget_pruned(turn.pruned);
  }
  std::optional<storage::LogView> log;
  if (std::ranges::any_of(turn.to_check, &LiveMatch::needs_log)) log = history_->view_through(next_ - 1);
  run_in_parallel(turn.to_check.size(),
                  std::min<std::uint64_t>(options_.threads, turn.events / kEventsWorthAThread),
                  [&](std::size_t index) { turn.to_check[index]->check(log); });
  for (auto& [name, unread] : turn.to_read)
    read_match(name, unread.last, unread.received, std::move(unread.owed), {.before = unread.first});
  return turn.received;
}

// Silence is judged by the times of receipt, so that falling behind is not mistaken for it.
bool LiveVerifier::work(WallTime now) {
  const storage::Position end = history_->end();
  const std::optional<WallTime> received = check_turn(end, now);
  if (next_ >= end) {
    expire(now);
  } else if (received) {
    expire(*received);
  }
  return next_ < end;
}

void LiveVerifier::expire(WallTime now) {
  constexpr std::chrono::milliseconds kInterval(100);
  if (std::chrono::abs(now - expired_at_) < kInterval) return;
  expired_at_ = now;
  read_stale_matches();
  for (auto each = matches_.begin(); each != matches_.end();) {
    auto& [name, match] = *each;
    if (!match->expire(now)) {
      ++each;
      continue;
    }
    match->finish();
    if (match->is_worth_keeping()) resting_.add(name, std::move(match));
    each = matches_.erase(each);
  }
  resting_.forget_idle(now);
}

void LiveVerifier::finish() {
  read_stale_matches();
  for (const auto& [name, match] : matches_) match->finish();
  matches_.clear();
}

storage::Position LiveVerifier::checked_end() const {
  storage::Position first = next_;
  for (const auto& [name, match] : matches_)
    first = std::min(first, match->first_undecided().value_or(first));
  return first;
}

LiveProgress LiveVerifier::progress() const {
  LiveProgress progress{.next = next_, .mark = mark_};
  for (const auto& [name, match] : matches_) progress.open_matches.push_back(name);
  return progress;
}

}  // namespace hindsight::replay
