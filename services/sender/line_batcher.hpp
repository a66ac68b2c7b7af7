#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schemas/batch/batch_encoder.hpp"
#include "schemas/events/added_labels.hpp"
#include "schemas/trace/trace_parser.hpp"

namespace hindsight {

struct MatchChoice {
  std::vector<std::string> only{};  // Lines of other matches are passed over. Empty for all.
  std::string store_as{};           // Another name for the one match. Empty to keep its own.
  AddedLabels added_labels{};       // They go into each source_started.
};

// Turns trace lines into batches, one line at a time. It fills in the `seq`, `frame` and `time` that a line
// leaves out. The same lines always give the same events, so a recorder drops those that it is sent twice.
class LineBatcher {
 public:
  // Hears of what is stored but may be a mistake, during the add() of that line.
  using Warn = std::function<void(const std::string&)>;

  LineBatcher(MatchChoice matches, BatchEncoder::Output output, Warn warn);
  LineBatcher(LineBatcher&&) = delete;

  // Throws Error, having changed nothing, if the line is not a valid event.
  void add(std::string_view padded_line);
  // Leaves a gap for a line that could not be added: in its source if that can be read from it, or else in
  // every source that has not stopped.
  void leave_gap(std::string_view bad_line);
  // From now on, a `source_started` numbered 1 begins a new run of its source, and is not a repeated line.
  void expect_restarts();
  // Hands the output every batch that is still open.
  void seal();

 private:
  // The match and the source, as the lines give them.
  using SourceName = std::pair<std::string, std::string>;

  struct Source {
    unsigned run = 1;  // How many times it has started. Runs after the first are stored as NAME~RUN.
    Seq seq = 0;       // These three are of its last event.
    std::uint64_t frame = 0;
    double time = 0;
    std::uint64_t lost_lines = 0;  // Since that event.
    bool has_stopped = false;
    bool may_restart = false;
  };

  bool is_chosen(std::string_view match) const;
  static Source advanced(Source source, const TraceLine& line);
  std::string stored_name(const SourceName& name) const;
  void name_current_runs(const std::string& match, EventBody& body);
  void warn_of_unknown(const Event& event);
  void encode(const SourceName& name, const Event& event, Seq previous_seq);

  MatchChoice matches_;
  std::optional<std::string> renamed_match_;
  BatchEncoder::Output output_;
  Warn warn_;
  Names names_;
  std::optional<TraceParser> parser_;
  std::map<SourceName, Source> sources_;
  bool has_restarts_ = false;
  std::map<SourceName, BatchEncoder> open_batches_;
  std::set<std::string> unknown_;
};

}  // namespace hindsight
