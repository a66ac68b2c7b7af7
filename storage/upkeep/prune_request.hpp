#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/os/file.hpp"

// Only a log's writer can prune it. Another process asks the service that writes it by leaving a file in the
// log's directory, so the right to prune is the right to write there. A request stays until all of it is
// done, whatever dies meanwhile.
namespace hindsight::storage {

inline constexpr const char* kRequestsFolder = "requests";

// The full names of the sources to prune, by match.
using PruneRequest = std::map<std::string, std::vector<std::string>>;

struct PruneOutcome {
  std::map<std::string, std::map<std::string, std::uint64_t>> events{};  // Removed, by match and source.
  std::set<std::string> spared{};                                        // Matches that are held.
  // Of a worker's stream: the batches that were erased, and those that it does not allow to be.
  std::uint64_t erased_batches = 0;
  std::uint64_t unerasable_batches = 0;
  std::string failure{};  // Why it is not finished.
};

// Whether a service that takes requests is at work on the log.
bool takes_requests(const std::filesystem::path& log);
// Returns the request's id, once it is durable.
std::string submit_request(const std::filesystem::path& log, const PruneRequest& request);
// Waits for as long as the service lives, and throws if it stops first.
PruneOutcome await_outcome(const std::filesystem::path& log, const std::string& id);

// The service's side. It must be the log's writer.
class RequestInbox {
 public:
  explicit RequestInbox(const std::filesystem::path& log);

  // Those that are not finished, oldest first.
  std::set<std::string> ids() const;
  // Throws if it cannot be read.
  PruneRequest read(const std::string& id) const;
  // Leaves the outcome for await_outcome(), durably. The request stays among ids() until remove().
  void answer(const std::string& id, const PruneOutcome& outcome) const;
  void remove(const std::string& id) const;

 private:
  std::filesystem::path folder_;
  File lock_;
};

}  // namespace hindsight::storage
