#include "replay/input/recording.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error/error.hpp"
#include "base/terminal/first_few.hpp"
#include "base/terminal/printable.hpp"
#include "replay/input/input_walk.hpp"

namespace hindsight::replay {
namespace {

std::set<std::string> all_matches(std::span<const std::unique_ptr<Input>> inputs) {
  std::set<std::string> names;
  for (const auto& input : inputs) {
    for (std::string& name : input->matches()) names.insert(std::move(name));
  }
  return names;
}

// What inputs have found out for themselves about the selection. That counts only for a match which one of
// them has alone, since a label or a time may be in another's part.
std::map<std::string, std::optional<bool>> known_fits(std::span<const std::unique_ptr<Input>> inputs) {
  std::map<std::string, std::optional<bool>> fits;
  for (const auto& input : inputs) {
    for (const std::string& name : input->matches()) {
      const auto [entry, is_alone] = fits.try_emplace(name, input->fits_selection(name));
      if (!is_alone) entry->second.reset();
    }
  }
  return fits;
}

}  // namespace

Recording::Recording(std::span<const std::string> inputs, InputOptions options, IfAbsent if_absent)
    : options_(std::move(options)) {
  InputWalk walk(options_);
  for (const std::string& input : inputs) walk.add(input);
  inputs_ = walk.finish();
  select(if_absent);
  if (!options_.added_labels.empty()) warn_of_unlabelled();
}

void Recording::warn_of_unlabelled() const {
  std::vector<std::string> unlabelled;
  for (const std::string& name : matches_) {
    const InputMatch match(name, inputs_, options_);
    for (std::size_t source = 0; source < match.sources().size(); ++source) {
      const auto cursor = match.read(source);
      const Event* first = cursor->next();
      if (first != nullptr && !std::holds_alternative<event::SourceStarted>(first->body))
        unlabelled.push_back(
            fmt::format("{} in match {}", in_quotes(match.sources()[source].text()), in_quotes(name)));
    }
  }
  if (!unlabelled.empty())
    options_.warn("a source with no source_started cannot be given a label: " + first_few(unlabelled));
}

void Recording::select(IfAbsent if_absent) {
  const auto lack = [&](const std::string& what) {
    if (if_absent == IfAbsent::fail) throw Error(what);
    if (absence_.empty()) absence_ = what;
  };
  const Selection& selection = options_.selection;
  std::set<std::string> candidates(selection.matches.begin(), selection.matches.end());
  std::erase_if(candidates, [&](const std::string& name) {
    if (!InputMatch(name, inputs_, options_).sources().empty()) return false;
    const auto remembers = [&name](const auto& input) { return input->remembers(name); };
    lack(std::ranges::any_of(inputs_, remembers)
             ? fmt::format("match {} was pruned", in_quotes(name))
             : fmt::format("there is no match {}; the input holds {}", in_quotes(name),
                           first_few(all_matches(inputs_), in_quotes)));
    return true;
  });
  std::map<std::string, std::optional<bool>> fits;
  if (selection.matches.empty()) fits = known_fits(inputs_);
  for (const auto& [name, fit] : fits) candidates.insert(candidates.end(), name);
  if (candidates.empty()) {
    if (if_absent == IfAbsent::fail) throw Error("the input holds no events");
    return;
  }
  const auto is_selected = [&](const std::string& name) {
    const std::optional<bool> fit = fits[name];
    return fit ? *fit : InputMatch(name, inputs_, options_).is_selected();
  };
  for (const std::string& name : candidates) {
    if (!selection.needs_events() || is_selected(name)) matches_.push_back(name);
  }
  if (matches_.empty())
    lack(fmt::format("no match has the labels and times asked for; the input holds {}",
                     first_few(candidates, in_quotes)));
  if (!options_.as_match.empty() && matches_.size() > 1) {
    throw Error("only one match can be renamed, and the input holds {}: choose one with --match",
                first_few(candidates, in_quotes));
  }
}

std::unique_ptr<InputMatch> Recording::open_input_match(std::size_t place) const {
  if (!options_.progress) return std::make_unique<InputMatch>(matches_[place], inputs_, options_);
  auto match = std::make_unique<InputMatch>(matches_[place], inputs_, options_,
                                            [this](std::uint64_t events) { report_read(events); });
  for (std::size_t source = 0; source < match->sources().size(); ++source)
    events_opened_ += match->last_seq(source);
  ++matches_opened_;
  return match;
}

void Recording::report_read(std::uint64_t events) const {
  const std::uint64_t opened = std::max<std::uint64_t>(matches_opened_, 1);
  options_.progress("replaying", events_read_ += events,
                    events_opened_ / opened * std::max<std::uint64_t>(opened, size()));
}

}  // namespace hindsight::replay
