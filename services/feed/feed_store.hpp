#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replay/live/live_verifier.hpp"
#include "services/feed/feed_database.hpp"
#include "services/subscriber/feed_protocol.hpp"

namespace hindsight::feed {

inline constexpr const char* kStoreFolder = "feed";

// A finding, or word that a source was let go of, that has no number yet.
struct Announcement {
  std::string identity;  // By which a repeat is recognised.
  std::string message;   // Encoded.
};

// What the feed remembers, in a small database beside the log: the findings announced so far, how far
// checking has got, and where each name resumes. None of it is evidence, so it stays out of the Merkle tree.
// Any thread may call it. Every failure throws, and the next call opens the database again.
class FeedStore {
 public:
  explicit FeedStore(const std::filesystem::path& log) : database_(log / kStoreFolder) {}

  // For groups, which keep records of their own in it, and for closing it.
  FeedDatabase& database() { return database_; }

  // A store that is made afresh numbers its findings afresh, and has another id.
  std::string id() { return database_.id(); }

  // Numbers and returns those that are new, once they and `progress` are durable. One thread only may call
  // it.
  std::vector<std::string> announce(const std::vector<Announcement>& announcements,
                                    const replay::LiveProgress& progress);
  replay::LiveProgress progress();

  // How many have been announced, and one of them, encoded.
  std::uint64_t count();
  std::string message(std::uint64_t number);
  // The number of the first that was announced at or after that position.
  std::uint64_t first_from(storage::Position position);

  // A finding that was removed keeps its number, its position and this hash. Its kind is then `pruned`.
  std::uint64_t hash_of(std::uint64_t number);
  // These three are for the thread that announces. The first gives the match's findings that are not removed.
  std::vector<std::uint64_t> findings_of(std::string_view match);
  // Returns once their text is in no file. It then notes that all prunings before the mark have been seen to.
  void remove_findings(const std::map<std::uint64_t, std::string>& matches_by_number, storage::Mark swept);
  storage::Mark swept();

  // Where a name resumes. The first release stored no mark.
  struct Place {
    Cursor cursor;
    std::string mark;
  };
  std::optional<Place> place(const std::string& name);
  // It survives a crash of the process. Without `sync`, a power cut may bring back an earlier one.
  void set_place(const std::string& name, const Place& place, bool sync);
  // The names that start with `prefix` and go on past `after`, without the prefix.
  std::vector<ListedName> places(const std::string& prefix, const std::string& after, std::size_t most);
  void forget_place(const std::string& name);

 private:
  void index_findings();

  FeedDatabase database_;
};

}  // namespace hindsight::feed
