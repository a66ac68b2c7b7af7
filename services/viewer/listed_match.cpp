#include "services/viewer/listed_match.hpp"

namespace hindsight::viewer {

ListedMatch::ListedMatch(std::shared_ptr<const replay::Recording> recording, std::size_t place,
                         replay::VerifyOptions rules, std::uint64_t edition)
    : recording_(std::move(recording)), place_(place), rules_(std::move(rules)), edition_(edition) {
  const auto match = recording_->open_input_match(place_);
  name_ = match->name();
  for (std::size_t source = 0; source < match->sources().size(); ++source)
    last_seqs_.push_back(match->last_seq(source));
}

void ListedMatch::succeed(const ListedMatch& earlier) {
  const std::lock_guard lock(earlier.mutex_);
  checked_ = earlier.checked_;
  if (last_seqs_ != earlier.last_seqs_) return;
  edition_ = earlier.edition_;
  is_checked_ = earlier.is_checked_;
}

std::shared_ptr<const Checked> ListedMatch::check() {
  const std::lock_guard one_at_a_time(checking_);
  if (is_checked()) return last_checked();
  const auto checked = std::make_shared<Checked>();
  try {
    *checked = check_match(*read(), rules_);
  } catch (const std::exception& error) {
    checked->problem = error.what();
  }
  const std::lock_guard lock(mutex_);
  is_checked_ = true;
  return checked_ = checked;
}

bool ListedMatch::is_checked() const {
  const std::lock_guard lock(mutex_);
  return is_checked_;
}

std::shared_ptr<const Checked> ListedMatch::last_checked() const {
  const std::lock_guard lock(mutex_);
  return checked_;
}

}  // namespace hindsight::viewer
