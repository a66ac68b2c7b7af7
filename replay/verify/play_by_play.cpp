#include "replay/verify/play_by_play.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <vector>

#include "replay/match/name_map.hpp"
#include "replay/verify/side_by_side.hpp"

namespace hindsight::replay {
namespace {

constexpr std::size_t kFewSources = 64;

// An open cursor holds buffers, so this has one only from its first event to its last.
class LazyCursor final : public EventCursor {
 public:
  LazyCursor(const OpenSource& open, std::size_t source) : open_(&open), source_(source) {}

  const Event* next() override {
    if (!events_) events_ = (*open_)(source_);
    const Event* event = events_->next();
    if (event == nullptr) rewind();
    return event;
  }

  void rewind() { events_.reset(); }
  // Null unless it is being read.
  EventCursor* opened() const { return events_.get(); }

 private:
  const OpenSource* open_;
  std::size_t source_;
  std::unique_ptr<EventCursor> events_;
};

Name client_named_in(const EventBody& body) {
  return std::visit(
      [](const auto& each) {
        if constexpr (requires { each.client; }) return each.client;
        return Name();
      },
      body);
}

// Reads the servers for whom they name, tells the verifier, and sorts the readings by play.
std::map<std::size_t, std::vector<Reading>> find_plays(MatchVerifier& verifier, std::span<const Name> sources,
                                                       std::span<const Reading> readings,
                                                       std::span<const std::size_t> servers,
                                                       const OpenSource& open) {
  NameMap<std::size_t> by_name;
  for (std::size_t source = 0; source < sources.size(); ++source) by_name[sources[source]] = source;
  boost::disjoint_sets_with_storage<> joined(sources.size());
  for (const std::size_t server : servers) {
    for (const auto events = open(server); const Event* event = events->next();) {
      const Name name = client_named_in(event->body);
      const std::size_t* client = name ? find_in(by_name, name) : nullptr;
      if (client == nullptr || *client == server) continue;
      verifier.expect_naming(readings[server].source, readings[*client].source);
      joined.union_set(server, *client);
    }
  }
  // Sources that nobody joins may still be peers, so they are read together, as many as may be open at once.
  std::vector<std::size_t> sizes(sources.size());
  for (std::size_t source = 0; source < sources.size(); ++source) ++sizes[joined.find_set(source)];
  std::map<std::size_t, std::vector<Reading>> plays;
  std::size_t unjoined = 0;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const std::size_t play = joined.find_set(source);
    plays[sizes[play] != 1 ? play : sources.size() + unjoined++ / kFewSources].push_back(readings[source]);
  }
  return plays;
}

}  // namespace

void feed_play_by_play(MatchVerifier& verifier, std::span<const Name> sources, const OpenSource& open) {
  std::vector<LazyCursor> cursors;
  cursors.reserve(sources.size());
  std::vector<Reading> readings;
  readings.reserve(sources.size());
  for (const Name name : sources)
    readings.push_back(
        {verifier.add_source(name), &cursors.emplace_back(open, cursors.size()), verifier.is_sealed()});

  std::vector<std::size_t> servers;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    feed_first_event(verifier, readings[source]);
    if (sources.size() > kFewSources) {
      cursors[source].rewind();
    } else {
      readings[source].events = cursors[source].opened();
    }
    const SourceStatus& status = verifier.status(readings[source].source);
    if (status.is_server() && status.started) servers.push_back(source);
  }
  // A lone server is compared with every client, named or not.
  auto plays = servers.size() == 1 ? std::map<std::size_t, std::vector<Reading>>{{0, readings}}
                                   : find_plays(verifier, sources, readings, servers, open);
  if (verifier.is_sealed()) verifier.expect_no_other_namings();
  for (auto& [first, play] : plays) feed_side_by_side(verifier, play);
}

}  // namespace hindsight::replay
