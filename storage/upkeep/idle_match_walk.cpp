#include "storage/upkeep/idle_match_walk.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cassert>

#include "base/os/shared_file.hpp"
#include "storage/bytes/big_endian.hpp"
#include "storage/log/database.hpp"
#include "storage/log/envelope_reader.hpp"

namespace hindsight::storage {
namespace {

constexpr const char* kRetainedFile = "RETAINED";

bool is_past(IdleMatchWalk::Deadline deadline) { return std::chrono::steady_clock::now() >= deadline; }

}  // namespace

// The mark is of the log's end, since a pruning is recorded there. The positions are mixed into its hash, so
// that damage to any part shows.
std::string IdleMatchWalk::saved_form(Position position, Mark end) const {
  std::string spared;
  std::uint64_t mixed = to_number(position);
  for (const auto& [match, last] : spared_) {
    spared += to_big_endian(to_number(last));
    mixed += to_number(last) + 1;
  }
  return to_big_endian(to_number(position)) + to_big_endian(to_number(end.end)) +
         to_big_endian(end.hash ^ mixed) + spared;
}

IdleMatchWalk::IdleMatchWalk(const LogView& log) {
  const std::string stored = read_file_if_present(log.database().directory() / kRetainedFile).value_or("");
  const std::size_t numbers = stored.size() / kNumberBytes;
  const auto position_at = [&](std::size_t index) {
    return Position{from_big_endian(stored.substr(index * kNumberBytes, kNumberBytes))};
  };
  if (numbers < 3 || position_at(1) > log.end()) return;
  EnvelopeReader envelopes(log);
  for (std::size_t index = 3; index < numbers && position_at(index) < log.end(); ++index)
    spared_.emplace(envelopes.row(position_at(index)).match, position_at(index));
  if (stored == saved_form(position_at(0), log.mark_at(position_at(1)))) {
    saved_ = next_ = position_at(0);
  } else {
    spared_.clear();
  }
}

void IdleMatchWalk::save(const LogView& log) {
  const Position position = postdated_ ? postdated_->position : next_;
  if (position == saved_) return;
  const std::filesystem::path path = log.database().directory() / kRetainedFile;
  const std::string stored = saved_form(position, log.mark_at(log.end()));
  File(path, O_WRONLY | O_CREAT).write_at(0, stored);
  std::filesystem::resize_file(path, stored.size());
  saved_ = position;
}

void IdleMatchWalk::spare(const Holds& holds) {
  holds_ = holds;
  leave_if_held();
  if (!sources_.empty()) return;
  std::erase_if(spared_, [this](const auto& spared) {
    if (holds_.contains(spared.first)) return false;
    next_ = std::min(next_, spared.second);
    if (postdated_ && postdated_->position > next_) postdated_.reset();
    goes_on_until_.clear();
    saved_.reset();
    return true;
  });
}

void IdleMatchWalk::leave_if_held() {
  if (!is_in_match() || !holds_.contains(match_)) return;
  if (spared_.insert_or_assign(match_, next_).second) newly_spared_.push_back(match_);
  saved_.reset();
  for (const SourceId source : sources_) goes_on_until_.erase(source);
  leave_match();
}

IdleMatchWalk::Search IdleMatchWalk::find(const LogView& log, WallTime before, Deadline deadline) {
  const WallTime still_to_come = std::max(before, wall_clock_now() + std::chrono::hours(1));
  if (sources_.empty() && postdated_ && postdated_->time < before) {
    next_ = std::exchange(postdated_, std::nullopt)->position;
    goes_on_until_.clear();
  }
  while (!is_in_match()) {
    if (is_past(deadline)) return Search::time_is_up;
    if (!sources_.empty()) {
      checked_ < sources_.size() ? check_next_source(log) : scan_for_late_batches(log, deadline);
      leave_if_held();
      continue;
    }
    if (next_ == log.end()) return Search::none_left;
    if (!block_ || !block_->holds(next_)) block_ = log.block_at(next_);
    const EnvelopeRow& row = block_->row(next_);
    if (!row.is_batch() || row.received > still_to_come) {
      if (row.is_batch() && !postdated_) postdated_ = {next_, row.received};
      if (row.is_batch()) postdated_->time = std::min(postdated_->time, row.received);
      ++next_;
      continue;
    }
    if (row.received >= before) return Search::none_left;
    if (next_ >= log.journal().first()) return Search::needs_repack;
    enter_match(log, row);
  }
  return Search::found;
}

// It passes the row instead if its match is known to go on.
void IdleMatchWalk::enter_match(const LogView& log, const EnvelopeRow& row) {
  const std::optional<SourceId> source =
      row.source_id ? row.source_id : log.find_source(row.match, row.source);
  if (!source) throw Damage("the batch at position {} was removed from its source", next_);
  if (const auto known = goes_on_until_.find(*source);
      known != goes_on_until_.end() && known->second > next_) {
    ++next_;
    return;
  }
  match_ = row.match.empty() ? log.match_of(*source) : std::string(row.match);
  for (const StoredSource& each : log.sources(match_)) sources_.push_back(each.id);
  if (sources_.empty()) throw Damage("the batch at position {} was removed from its match", next_);
  std::ranges::sort(sources_, std::greater());
  checked_ = read_ = 0;
  scan_from_ = read_from_ = 1;
  at_rest_end_ = log.journal().first();
}

void IdleMatchWalk::check_next_source(const LogView& log) {
  const SourceId source = sources_[checked_++];
  const LogView::LastPosition last = log.last_position(source);
  if (!last.is_certain) to_scan_.push_back(source);
  leave_if_it_goes_on(last.position);
}

// Only a match that seems to have ended is read this far, and it is mostly pruned next.
void IdleMatchWalk::scan_for_late_batches(const LogView& log, Deadline deadline) {
  BatchScan scan = log.batches(to_scan_.back(), scan_from_);
  while (const StoredBatch* batch = scan.next()) {
    if (batch->position > next_) return leave_if_it_goes_on(batch->position);
    scan_from_ = batch->seqs.last + 1;
    if (scan.index() + 1 == scan.run().batches().size() && is_past(deadline)) return;
  }
  to_scan_.pop_back();
  scan_from_ = 1;
}

void IdleMatchWalk::leave_if_it_goes_on(Position batch) {
  if (batch <= next_) return;
  for (const SourceId source : sources_) goes_on_until_[source] = batch;
  leave_match();
}

void IdleMatchWalk::leave_match() {
  sources_.clear();
  to_scan_.clear();
  ++next_;
}

bool IdleMatchWalk::read(const LogView& log, Deadline deadline, const OnRun& on_run) {
  assert(is_in_match());
  for (; read_ < sources_.size(); ++read_, read_from_ = 1) {
    BatchScan scan = log.batches(sources_[read_], read_from_);
    while (const StoredBatch* batch = scan.next()) {
      if (scan.index() != 0 || batch->position >= at_rest_end_) continue;
      if (!batch->is_pruned) on_run(sources_[read_], scan.run());
      read_from_ = scan.run().batches().back().seqs.last + 1;
      if (is_past(deadline)) return false;
    }
    goes_on_until_.erase(sources_[read_]);
  }
  leave_match();
  return true;
}

}  // namespace hindsight::storage
