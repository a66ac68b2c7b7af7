#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/test_kit/verifier.hpp>

#include "replay/match/match.hpp"

namespace hindsight::test_kit {

// A match that is written into memory through sinks, and that replay reads from there.
class Recording final : public replay::Match {
 public:
  explicit Recording(std::string_view name);
  ~Recording() override;

  // Throws Error if the name is empty or taken.
  EventSink& add_source(const SourceOptions& options);
  void stop_sources();
  // For each source that was given an event which no recorder would take, a sentence on the first.
  std::vector<std::string> refusals() const;
  std::string trace() const;

  std::string_view name() const override { return name_; }
  Names& names() const override { return names_; }
  std::span<const Name> sources() const override { return source_names_; }
  std::unique_ptr<replay::EventCursor> read_from(std::size_t source, Seq from) const override;

 private:
  class Source;

  std::string name_;
  mutable Names names_;
  // These two are in step, and sorted by name.
  std::vector<Name> source_names_;
  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace hindsight::test_kit
