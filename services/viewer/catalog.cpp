#include "services/viewer/catalog.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <limits>

#include "base/os/priority.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::viewer {

namespace {

std::shared_ptr<ListedMatch> match_named(const Catalog::Listing& listing, std::string_view name) {
  const auto found = std::partition_point(listing.matches.begin(), listing.matches.end(),
                                          [&](const auto& each) { return each->name() < name; });
  return found != listing.matches.end() && (*found)->name() == name ? *found : nullptr;
}

Seq first_seq(const replay::Match& match, std::size_t source) {
  const auto cursor = match.read(source);
  const Event* first = cursor->next();
  return first != nullptr ? first->seq : std::numeric_limits<Seq>::max();
}

// Pruning takes a source from its start, so a source that lost anything is gone or begins later.
bool has_lost_events(const ListedMatch& earlier, const ListedMatch& later) try {
  const auto before = earlier.read();
  const auto now = later.read();
  const auto left = now->sources();
  for (std::size_t source = 0; source < before->sources().size(); ++source) {
    const std::string_view name = before->sources()[source].text();
    const auto same = std::ranges::lower_bound(left, name, {}, [](Name each) { return each.text(); });
    if (same == left.end() || same->text() != name) return true;
    if (first_seq(*now, same - left.begin()) > first_seq(*before, source)) return true;
  }
  return false;
} catch (const Error&) {
  return true;
}

}  // namespace

Catalog::Catalog(std::vector<std::string> inputs, replay::InputOptions input_options,
                 replay::VerifyOptions rules)
    : instance_(std::to_string(std::chrono::system_clock::now().time_since_epoch().count())),
      inputs_(std::move(inputs)),
      input_options_(std::move(input_options)),
      rules_(std::move(rules)) {
  input_options_.progress = nullptr;  // Reading goes on for as long as the page is open.
  bool can_read_again = true;
  for (const std::string& input : inputs_) {
    std::error_code missing;  // Opening it says so.
    if (input != "-" && storage::is_log(input)) {
      logs_.emplace_back(input);
    } else {
      can_read_again &= input != "-" && (std::filesystem::is_regular_file(input, missing) ||
                                         std::filesystem::is_directory(input, missing));
    }
  }
  const auto has_batches = [](const storage::LogReader& log) { return log.view().size() != 0; };
  const bool has_only_logs = logs_.size() == inputs_.size();
  if (!has_only_logs || std::ranges::any_of(logs_, has_batches)) {
    list(has_only_logs ? replay::IfAbsent::go_on : replay::IfAbsent::fail);
    // At the start, a selection that finds nothing is most likely a mistake.
    if (!listing_.problem.empty()) throw Error(listing_.problem);
  }
  if (!can_read_again) logs_.clear();
  input_options_.warn = input_options_.note = [](const std::string&) {};  // Once is enough.
}

void Catalog::watch() {
  if (!logs_.empty()) follower_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
  checker_ = std::jthread([this](const std::stop_token& stop) { check_all(stop); });
  indexer_ = std::jthread([this] { index_the_only_match(); });
}

// It is sure to be asked for, and a browser takes a while to open.
void Catalog::index_the_only_match() {
  give_way();  // To the browser, and to the requests of its first screen.
  const Listing now = listing();
  const auto match = now.matches.size() == 1 ? open(now.matches.front()->name()) : nullptr;
  try {
    if (match) match->whole().with([](const replay::MatchIndex&) {});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the page is told when it asks.
  }
}

bool Catalog::logs_changed() {
  bool has_changed = false;
  for (storage::LogReader& log : logs_) {
    const storage::LogChange change = log.refresh();
    has_changed = has_changed || change != storage::LogChange::none;
    if (change != storage::LogChange::replaced) continue;
    // What is known of its matches was of other events under the same names.
    const std::lock_guard lock(mutex_);
    listing_.matches.clear();
    open_.clear();
  }
  return has_changed;
}

void Catalog::list(replay::IfAbsent if_absent) {
  const auto recording = std::make_shared<const replay::Recording>(inputs_, input_options_, if_absent);
  const Listing before = listing();
  Listing now{{}, recording->absence()};
  for (std::size_t place = 0; place < recording->size(); ++place) {
    auto match = std::make_shared<ListedMatch>(recording, place, rules_, ++editions_);
    if (const auto old = match_named(before, match->name())) match->succeed(*old);
    now.matches.push_back(std::move(match));
  }
  std::unique_lock lock(mutex_);
  listing_ = now;
  changed_.notify_all();
  std::deque<std::shared_ptr<OpenMatch>> outdated = open_;
  lock.unlock();
  // An open match keeps the files that it reads from, even once they are deleted, and would serve what was
  // pruned.
  std::erase_if(outdated, [&](const auto& each) {
    const auto latest = match_named(now, each->listed().name());
    return latest && !has_lost_events(each->listed(), *latest);
  });
  lock.lock();
  for (const auto& each : outdated) std::erase(open_, each);
}

void Catalog::follow(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration kLeastPause = std::chrono::milliseconds(500);
  std::optional<std::string> failure;
  for (Clock::duration pause = kLeastPause; !stop.stop_requested();) {
    const auto began = Clock::now();
    try {
      if (logs_changed() || failure) list(replay::IfAbsent::go_on);
      failure.reset();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    pause = std::max(kLeastPause, (Clock::now() - began) * 4);
    std::unique_lock lock(mutex_);
    if (failure) listing_.problem = *failure;
    changed_.wait_for(lock, stop, pause, [] { return false; });
  }
}

void Catalog::check_all(const std::stop_token& stop) {
  give_way();
  const auto is_unchecked = [](const auto& match) { return !match->is_checked(); };
  while (!stop.stop_requested()) {
    for (const auto& match : listing().matches) {
      if (stop.stop_requested()) return;
      // The listing may have moved on, and an old edition's verdict would be lost.
      std::unique_lock lock(mutex_);
      const auto latest = match_named(listing_, match->name());
      lock.unlock();
      if (latest) latest->check();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return std::ranges::any_of(listing_.matches, is_unchecked); });
  }
}

Catalog::Listing Catalog::listing() const {
  const std::lock_guard lock(mutex_);
  return listing_;
}

std::shared_ptr<OpenMatch> Catalog::open(const std::string& name, std::optional<std::uint64_t> edition) {
  constexpr std::size_t kMostOpen = 3;
  const std::lock_guard lock(mutex_);
  const auto latest = match_named(listing_, name);
  if (!latest) return nullptr;
  const std::uint64_t wanted = edition.value_or(latest->edition());
  const auto held = std::ranges::find_if(open_, [&](const auto& each) {
    return each->listed().edition() == wanted && each->listed().name() == name;
  });
  if (held != open_.end()) {
    std::rotate(open_.begin(), held, held + 1);
  } else if (wanted == latest->edition()) {
    open_.push_front(std::make_shared<OpenMatch>(latest));
    if (open_.size() > kMostOpen) open_.pop_back();
  } else {
    return nullptr;
  }
  return open_.front();
}

}  // namespace hindsight::viewer
