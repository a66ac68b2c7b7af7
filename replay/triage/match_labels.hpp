#pragma once

#include <map>
#include <string>
#include <string_view>

#include "replay/verify/verify_report.hpp"

namespace hindsight::replay {

inline constexpr std::string_view kPlayerLabel = "player";

// Says who played in a match, and under which labels. The summary must outlive it.
class MatchLabels {
 public:
  explicit MatchLabels(const MatchSummary& match);

  // Null for a client that a server names and that was not recorded.
  const SourceSummary* find(std::string_view source) const;
  // The client that a finding is about: its source or, for a server's, the owner of its key. It may be empty.
  std::string_view client_of(std::string_view source, std::string_view owner) const;
  // A client's label `player`, or else its name with no suffix.
  std::string_view player(std::string_view client) const;
  // The source's own label, or else the one on which all the sources that have it agree. It may be empty.
  std::string_view value(std::string_view source, std::string_view label) const;
  // Every label that value() gives.
  Labels all_of(std::string_view source) const;

 private:
  const MatchSummary* match_;
  std::map<std::string_view, std::string_view> shared_;  // The value is empty where sources disagree.
};

}  // namespace hindsight::replay
