#include "replay/input/unreal/writers.hpp"

namespace hindsight::replay::unreal {
namespace {

// Remembers the first writer that it is given, and returns whether this is another.
bool is_second(std::optional<std::string>& first, const std::string& writer) {
  if (!first) first = writer;
  return *first != writer;
}

}  // namespace

void ClientTally::take(const EngineLine& line, const std::string& writer) {
  if (const Landmark* landmark = find_landmark(line); landmark != nullptr && landmark->connects)
    has_rivals_ |= is_second(first_to_connect_, writer);
  const std::optional<Message> said = line.is_about_abilities() ? read_message(line.message) : std::nullopt;
  if (!said || said->key == 0 || said->server_key) return;
  if (said->kind == Kind::activated) {
    Key& key = keys_[said->key];
    has_rivals_ |= is_second(key.first_to_activate, writer);
    key.waiting.insert(writer);
  } else if (said->kind == Kind::confirmed || said->kind == Kind::rejected) {
    take_verdict(keys_[said->key], writer);
  }
}

void ClientTally::take_verdict(Key& key, const std::string& writer) {
  has_rivals_ |= is_second(key.first_to_hear, writer);
  if (key.waiting.erase(writer) != 0) {
    ++own_verdicts_;
  } else if (!key.waiting.empty()) {
    ++stray_verdicts_;
    key.waiting.clear();
  }
}

// Words that often part a request from its verdict name something else, such as a collector's thread.
bool ClientTally::shows_several() const {
  constexpr std::uint64_t kOwnPerStray = 4;
  return has_rivals_ && stray_verdicts_ * kOwnPerStray <= own_verdicts_;
}

void Writers::take(const EngineLine& line, std::uint64_t number, const std::string& writer) {
  // Past this, the words before the lines are ids of some kind and name no process.
  constexpr std::size_t kMaxWriters = 256;
  together_.take(line, number);
  ++lines_;
  if (has_too_many_writers_) return;
  by_writer_.try_emplace(writer, *names_).first->second.take(line, number);
  look_for_second_process(line, writer);
  clients_.take(line, writer);
  has_too_many_writers_ = by_writer_.size() > kMaxWriters;
  if (has_too_many_writers_) by_writer_.clear();
}

// Two writers are two processes if each prints the engine's start, or if they count frames apart.
void Writers::look_for_second_process(const EngineLine& line, const std::string& writer) {
  if (const Landmark* landmark = find_landmark(line); landmark != nullptr && landmark->starts_process)
    has_several_processes_ |= is_second(first_to_start_, writer);
  if (!line.stamp.frame) return;
  // Only lines of one level are compared, since a collector may reorder those that came through different
  // pipes.
  const LastLine now{writer, *line.stamp.frame, together_.clock.now().time};
  LastLine& last = last_by_verbosity_.try_emplace(std::string(line.verbosity), now).first->second;
  const unsigned frames_on = (now.frame + kFramesShown - last.frame) % kFramesShown;
  const bool counts_apart = last.writer != writer && now.time - last.time < 1 && frames_on > kFramesShown / 2;
  has_several_processes_ = has_several_processes_ || counts_apart;
  last = now;
}

std::vector<Transcript> Writers::finish() {
  std::vector<Transcript> transcripts;
  // Words that hardly ever come twice are the ids of records.
  if ((has_several_processes_ || clients_.shows_several()) && lines_ >= 2 * by_writer_.size()) {
    for (auto& [writer, transcript] : by_writer_) transcripts.push_back(std::move(transcript));
  }
  if (transcripts.empty()) transcripts.push_back(std::move(together_));
  return transcripts;
}

}  // namespace hindsight::replay::unreal
