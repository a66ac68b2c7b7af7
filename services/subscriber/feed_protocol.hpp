#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hindsight/subscriber.hpp>

#include "base/text/timestamp.hpp"

// The messages of feed.fbs, as values.
namespace hindsight::feed {

inline constexpr std::uint16_t kProtocolVersion = 1;
// For a request with a group, or a verb after `acknowledge`. An earlier recorder would pass over what it does
// not know, and this has it refuse.
inline constexpr std::uint16_t kExtendedProtocolVersion = 2;

struct Cursor {
  std::uint64_t position = 0;
  std::uint64_t number = 0;

  friend bool operator==(Cursor, Cursor) = default;
};

enum class Verb : std::uint8_t {
  open,
  fetch,
  acknowledge,
  keep_alive,
  leave,
  list_names,
  list_groups,
  forget,
  list_matches,
  list_sources,
  read_batches,
  read_stamp,
};

struct Query {
  std::string match{};
  std::string source{};
  std::string after{};
  std::uint64_t from = 0;
  std::uint32_t bytes = 0;
  std::vector<std::pair<std::string, std::string>> labels{};
  std::optional<WallTime> since{};
  std::optional<WallTime> until{};
};

enum class Fit : std::uint8_t { unknown, selected, left_out };

struct ListedMatch {
  std::string name;
  Fit fit = Fit::unknown;
};

struct SeqSpan {
  Seq first = 0;
  Seq last = 0;  // Included.
};

struct ListedSource {
  std::string name;
  WallTime first_received{};
  Seq last_seq = 0;
  std::vector<SeqSpan> readable{};
  bool leaves_gap = false;
};

struct ListedName {
  std::string name;
  Cursor cursor{};
  std::uint32_t members = 0;
};

struct FeedRequest {
  std::uint16_t version = kProtocolVersion;
  std::uint64_t id = 0;
  Verb verb{};
  std::string name{};
  std::optional<Cursor> cursor{};
  std::string log{};
  std::uint64_t token = 0;
  bool events = false;
  bool findings = false;
  std::vector<std::string> matches{};
  std::vector<std::string> sources{};
  bool follow = false;
  std::uint64_t until = 0;
  std::string mark{};
  std::string group{};
  std::uint64_t member = 0;
  std::chrono::milliseconds lease{};
  std::uint64_t epoch = 0;
  Query query{};
};

// A Message as it travels, with its events still in their batch. It is a view.
struct WireMessage {
  Message message{};
  std::uint64_t number = 0;
  std::string_view batch{};
  std::optional<Cursor> end{};
};

struct Page {
  std::uint64_t id = 0;
  std::string refusal{};
  bool passing = false;
  std::string log{};
  std::uint64_t token = 0;
  Cursor cursor{};
  std::uint64_t size = 0;
  bool finished = false;
  std::vector<WireMessage> messages{};  // Each has an `end`.
  std::string mark{};
  std::uint64_t epoch = 0;
  std::uint64_t resume = 0;
  std::vector<ListedName> names{};
  std::vector<ListedMatch> matches{};
  bool restricted = false;
  std::vector<ListedSource> sources{};
  std::uint64_t stamp = 0;
};

// Whether a frame claims to be a FeedRequest, as opposed to a publisher's offer.
bool is_request(std::string_view frame);

// About how many bytes it adds to a page.
std::size_t encoded_size(const WireMessage& framed);

std::string encode(const FeedRequest& request);
std::string encode(const Page& page);
std::string encode(const WireMessage& framed);
std::string encode_heartbeat(Cursor end);

std::optional<FeedRequest> decode_request(std::string_view frame);
// These two point into `frame`, which is a string since that is aligned. The second throws if it is
// malformed.
std::optional<Page> decode_page(const std::string& frame);
WireMessage decode_message(const std::string& frame);

}  // namespace hindsight::feed
