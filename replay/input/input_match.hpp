#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "replay/input/parts/input.hpp"
#include "replay/input/parts/input_options.hpp"

namespace hindsight::replay {

// One match, gathered from every input that holds some of it.
class InputMatch final : public Match {
 public:
  // Cursors tell `on_read` how many events they have given, now and then.
  InputMatch(const std::string& name, std::span<const std::unique_ptr<Input>> inputs,
             const InputOptions& options, std::function<void(std::uint64_t)> on_read = {});

  std::string_view name() const override { return name_; }
  Names& names() const override { return names_; }
  std::span<const Name> sources() const override { return sources_; }
  std::unique_ptr<EventCursor> read_from(std::size_t source, Seq from) const override;
  std::string identity(std::size_t source) const override;
  std::uint64_t stamp(std::size_t source, Seq seq) const override {
    return parts_[source].front()->stamp(seq);
  }
  std::optional<WallTime> first_received(std::size_t source) const override {
    return parts_[source].front()->first_received();
  }
  std::vector<std::string> pruned_sources() const override;

  // Whether the match has the labels and times that the options ask for.
  bool is_selected() const;
  Seq last_seq(std::size_t source) const;
  // The wall-clock time at which the source's own clock read 0, going by its start_time().
  std::optional<WallTime> clock_origin(std::size_t source) const;

 private:
  std::unique_ptr<EventCursor> read_all(std::size_t source, Seq from) const;
  bool has_label(const std::string& name, const std::string& value) const;
  bool was_played_between_times() const;

  std::string name_;
  std::string stored_name_;  // As the inputs know it.
  std::span<const std::unique_ptr<Input>> inputs_;
  const InputOptions* options_;
  std::function<void(std::uint64_t)> on_read_;
  mutable Names names_;
  std::vector<Name> sources_;
  std::vector<std::vector<std::unique_ptr<SourcePart>>> parts_;  // For each source.
};

// The wall-clock time of an event, given its source's clock_origin().
WallTime wall_time_of(const Event& event, WallTime origin);

}  // namespace hindsight::replay
